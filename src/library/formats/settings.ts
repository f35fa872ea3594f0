// The keys of a header that mean the same in every dialect.

import type { PromptDefinitionWithoutCallback } from "../../framework/definitions/prompt.js";
import { checkIcons } from "../../framework/protocol/icons.js";
import type { Icon, JsonObject } from "../../framework/protocol/types.js";
import { OwnMetaKey } from "../../framework/protocol/versions.js";
import { messageOf } from "../../framework/support/errors.js";
import type { Dialect, DialectInput } from "./definition.js";
import type { Document } from "./header/header.js";
import { describeBody } from "./markdown.js";

type PromptSettings = Pick<
  PromptDefinitionWithoutCallback,
  "title" | "icons" | "userInvocable" | "disableModelInvocation" | "_meta"
>;

export function readSettings(source: DialectInput, name: string): PromptSettings {
  const { header } = source;
  const label = header.text("name");
  return {
    title: header.text("title") ?? (label === name ? undefined : label),
    icons: readIcons(source),
    userInvocable: readFlag(source, "user-invocable"),
    disableModelInvocation: readFlag(source, "disable-model-invocation"),
    _meta: readMeta(source),
  };
}

export function readDescription({ header, body }: Document, dialect: Dialect): string {
  return header.text("description") ?? describeBody(dialect.prose?.(body) ?? body);
}

/** A value that is neither yes nor no keeps the prompt for people only, which is the safer reading of both keys. */
function readFlag({ header, warn }: DialectInput, key: string): boolean | undefined {
  const flag = header.flag(key);
  if (flag !== undefined || header.text(key) === undefined) return flag;
  warn("flawed-key", header.lineOf(key), `'${key}' must be true or false, and is taken as true`);
  return true;
}

/** One icon or a list, each a URL or `{ src, mimeType, sizes, theme }`. */
function readIcons({ header, warn }: DialectInput): Icon[] | undefined {
  const value = header.get("icons");
  if (value === undefined || value === null) return undefined;
  const icons = [value].flat().map((icon) => (typeof icon === "string" ? { src: icon } : (icon as Icon)));
  try {
    checkIcons(icons, "'icons' is ignored");
    return icons;
  } catch (error) {
    warn("flawed-key", header.lineOf("icons"), messageOf(error));
    return undefined;
  }
}

function readMeta({ header }: DialectInput): JsonObject | undefined {
  const owner = header.text("owner");
  const tags = header
    .text("tags")
    ?.split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);
  if (!owner && !tags) return undefined;
  return { ...(owner && { [OwnMetaKey.owner]: owner }), ...(tags && { [OwnMetaKey.tags]: tags }) };
}
