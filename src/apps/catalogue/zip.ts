// A skill as a zip, for hosts that only take uploads.

import { type Zippable, zipSync } from "fflate";
import { allowedItemFiles } from "../../delivery/hosts/allow.js";
import { isSkill, type Skill, type Source } from "../../framework/sources/library.js";
import { readableBy } from "./readable.js";
import type { Visitor } from "./visitor.js";

type Zip = Uint8Array<ArrayBuffer>;

const UNIX = 3;
const REGULAR_FILE = 0o100000;

/** Visitors who see the same files of a skill have the same object, and so share one zip. */
const zips = new WeakMap<Skill, { allowed: string; zip: Promise<Zip> }>();

/** Has only the files that the visitor may see. Undefined for a hidden skill, just as for one that does not exist. */
export async function skillZip(visitor: Visitor, name: string): Promise<Zip | undefined> {
  const { item: skill, published } = (await readableBy(visitor, name))?.bundle?.entry ?? {};
  if (!skill || !isSkill(skill)) return undefined;
  await visitor.requireWholeFiles();
  const allow = published?.source.allow ?? [];
  if (zips.get(skill)?.allowed !== allow.join()) zips.set(skill, { allowed: allow.join(), zip: pack(skill, allow) });
  return zips.get(skill)?.zip;
}

/** Hosts want one folder at the top, with the skill's name. */
async function pack(skill: Skill, allow: NonNullable<Source["allow"]>): Promise<Zip> {
  const whole = skill.files.map(({ path, digest, bytes, isExecutable }) => ({
    path,
    digest,
    bytes,
    size: bytes.length,
    executable: isExecutable || undefined,
  }));
  const { files } = await allowedItemFiles(whole, [...allow]);
  const entries: Zippable = {};
  for (const { path, bytes, executable } of files) {
    const mode = REGULAR_FILE | (executable ? 0o755 : 0o644);
    entries[`${skill.frontmatter.name}/${path}`] = [bytes, { os: UNIX, attrs: mode << 16 }];
  }
  return zipSync(entries, { level: 1 }) as Zip;
}
