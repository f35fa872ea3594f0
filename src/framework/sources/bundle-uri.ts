// The files of a bundle are resources at `skill://NAME/PATH`.

const SCHEME = "skill://";
const DEEPEST_NAME = 32;
const LONGEST_URI = 8192;

/** Without a path, the URI of the bundle's folder. */
export function bundleUri(name: string, path?: string): string {
  const segments = (path ? `${name}/${path}` : name).split("/");
  return SCHEME + segments.map(encodeURIComponent).join("/");
}

/** Each way to read a URI as a bundle's name and a path inside it, longest name first. */
export function readingsOf(uri: string): { name: string; path: string }[] {
  if (!uri.startsWith(SCHEME) || uri.length > LONGEST_URI) return [];
  let segments: string[];
  try {
    segments = uri.slice(SCHEME.length).split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
  return segments
    .slice(0, DEEPEST_NAME)
    .map((_, index) => ({ name: segments.slice(0, index + 1).join("/"), path: segments.slice(index + 1).join("/") }))
    .reverse();
}
