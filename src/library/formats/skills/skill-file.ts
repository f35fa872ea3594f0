// A SKILL.md as hosts must get it. They refuse a whole listing for one entry that breaks the Agent Skills rules, and
// they parse the header again, strictly. So a header that would fail is served mended, above the same body.

import { isObject } from "../../../framework/protocol/guards.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import { asText } from "../../../framework/support/text.js";
import type { DialectInput } from "../definition.js";
import { Header } from "../header/header.js";
import { abridge } from "../text.js";
import { fieldsForHosts } from "./plain-yaml.js";
import { slugOf } from "./slug.js";

// An import of this module would load worker threads too, on Node 24, at every start.
const { isDeepStrictEqual } = process.getBuiltinModule("node:util");

export interface SkillFile {
  frontmatter: JsonObject & { name: string; description: string };
  /** Set if hosts cannot take the file as it is written. */
  mended?: Buffer;
}

const NAME = /^(?=.{1,64}$)[a-z\d]+(?:-[a-z\d]+)*$/;
const PLAIN_OPENING = /^\uFEFF?---\r?\n/;

export function skillFileFor(
  source: DialectInput,
  bytes: Buffer,
  fallback: { name: string; description: string },
): SkillFile {
  const { header, body, advise } = source;
  const strict = PLAIN_OPENING.test(bytes.toString("utf8", 0, 8)) ? fieldsForHosts(header.source) : undefined;
  const fields = Object.fromEntries(header.entries);
  const written = strict ?? fields;
  const mended = mendedFields(fields, fallback);
  const faulty = Object.keys(mended).filter(
    (key) => !isDeepStrictEqual(mended[key], Object.hasOwn(written, key) ? written[key] : undefined),
  );
  if (strict && faulty.length === 0) return { frontmatter: strict as SkillFile["frontmatter"] };

  const [key] = faulty;
  const fault =
    key && header !== Header.none
      ? `'${key}' breaks the Agent Skills rules`
      : "a skill needs a header in plain, strict YAML";
  advise?.(
    "skill-header",
    header.lineOf(key ?? "description"),
    `${fault}, so hosts get this skill with a mended header`,
  );
  // JSON is YAML, and the round trip leaves only what the wire can carry.
  const frontmatter = JSON.parse(JSON.stringify({ ...written, ...mended }));
  const lines = Object.entries(frontmatter).map(([name, value]) => `${keyText(name)}: ${JSON.stringify(value)}\n`);
  return { frontmatter, mended: Buffer.from(`---\n${lines.join("")}---\n\n${body}\n`) };
}

/** The fields that the rules speak of, as they should be. */
function mendedFields(fields: JsonObject, fallback: { name: string; description: string }): JsonObject {
  const { name, description, compatibility, metadata } = fields;
  return {
    name: typeof name === "string" && NAME.test(name) ? name : slugOf(fallback.name),
    description: fit(description, 1024) ?? abridge(fallback.description || fallback.name, 1024),
    compatibility: fit(compatibility, 500) ?? (compatibility ? abridge(asText(compatibility), 500) : undefined),
    metadata: isObject(metadata)
      ? Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, asText(value)]))
      : undefined,
    ["__proto__"]: undefined,
  };
}

function fit(value: unknown, limit: number): string | undefined {
  return typeof value === "string" && value !== "" && value.length <= limit ? value : undefined;
}

function keyText(key: string): string {
  return /^[a-z][\w-]*$/i.test(key) ? key : JSON.stringify(key);
}
