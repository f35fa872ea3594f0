// The files of skills and other bundles, as resources.

import { toBase64 } from "../content/helpers.js";
import type { Call } from "../core/call.js";
import type { Row } from "../core/list-method.js";
import type { Resolver } from "../core/resolver.js";
import type { ResourceContents, ResourceListing } from "../protocol/types.js";
import { bundleUri, readingsOf } from "../sources/bundle-uri.js";
import type { Listed } from "../sources/entry.js";
import { type Bundle, type BundledFile, isSkill, otherFiles, type Skill } from "../sources/library.js";

export const SKILL_FILE = "SKILL.md";

/** The byte order mark stays, since the digest covers it. */
const exactUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function contentsOfFile(
  uri: string,
  { mimeType, bytes }: Pick<BundledFile, "mimeType" | "bytes">,
): ResourceContents {
  try {
    if (!bytes.includes(0)) return { uri, mimeType, text: exactUtf8.decode(bytes) };
  } catch {
    // It is not text.
  }
  return { uri, mimeType, blob: toBase64(bytes) };
}

export function listingOfFile(bundleName: string, { frontmatter }: Bundle, file: BundledFile): ResourceListing {
  const { path, mimeType, bytes } = file;
  const skill = path === SKILL_FILE ? frontmatter : undefined;
  const name = skill?.name ?? path.slice(path.lastIndexOf("/") + 1);
  return { uri: bundleUri(bundleName, path), name, description: skill?.description, mimeType, size: bytes.length };
}

/** A row for each skill, named by the URI of its SKILL.md. */
export function skillRows(
  bundles: readonly Listed<"bundle">[],
  listingOf: (name: string, skill: Skill) => object,
): Row[] {
  return bundles.flatMap(({ name, entry: { item, place } }) =>
    isSkill(item) ? { key: bundleUri(name, SKILL_FILE), place, listing: () => listingOf(name, item) } : [],
  );
}

export function placeOfSkill(uri: string, resolver: Resolver, call: Call): string | undefined {
  const name = skillNameIn(uri);
  return name && resolver.placeOf("bundle", name, call);
}

/** A row for each file that goes with a prompt. */
export function otherFileRows(bundles: readonly Listed<"bundle">[]): Row[] {
  return bundles.flatMap(({ name, entry: { item, place } }) =>
    otherFiles(item)
      .toSorted((a, b) => (a.path < b.path ? -1 : 1))
      .map((file) => ({
        key: bundleUri(name, file.path),
        place: placeInBundle(place, file.path),
        listing: () => listingOfFile(name, item, file),
      })),
  );
}

export function placeOfOtherFile(uri: string, resolver: Resolver, call: Call): string | undefined {
  for (const { name, path } of readingsOf(uri)) {
    const place = resolver.placeOf("bundle", name, call);
    if (place) return placeInBundle(place, path);
  }
  return undefined;
}

/** After every skill. */
function placeInBundle(bundlePlace: string, path: string): string {
  return `~${bundlePlace}\0${path}`;
}

export function skillNameIn(uri: string): string | undefined {
  return readingsOf(uri).find(({ path }) => path === SKILL_FILE)?.name;
}
