/** Whether all of `text` fits a pattern in which `*` stands for any text. It never backtracks. */
export function fitsWildcard(text: string, pattern: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === pattern;
  if (!text.startsWith(first)) return false;
  let rest = text.slice(first.length);
  for (const piece of middle) {
    const index = rest.indexOf(piece);
    if (index === -1) return false;
    rest = rest.slice(index + piece.length);
  }
  return rest.endsWith(last);
}
