/** A name that the Agent Skills rules allow. */
export function slugOf(name: string): string {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ["skill"];
  return words.join("-").slice(0, 64).replace(/-$/, "");
}
