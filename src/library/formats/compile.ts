// Turns one file into plain data: the same bytes always give the same, so readings and channels share the result.

import type { AccessRules } from "../../framework/access/rule.js";
import type { PromptDefinitionWithoutCallback } from "../../framework/definitions/prompt.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { adviseOfFile } from "./advice.js";
import type { Dialect, DialectInput, DialectName, ReferenceResolver } from "./definition.js";
import { chooseDialect, DIALECTS } from "./dialects/index.js";
import { type Document, Header } from "./header/header.js";
import { ruleIn } from "./header/rule.js";
import { linksIn, type Mention, variablesIn } from "./mentions.js";
import { errorIn, FileError, type Problem, type Warn } from "./report.js";
import { readDescription, readSettings } from "./settings.js";
import { type SkillFile, skillFileFor } from "./skills/skill-file.js";
import { decode } from "./text.js";
import { refuseConflict } from "./text-advice.js";

export interface SourceText {
  /** As problems name it. */
  path: string;
  name: string;
  bytes: Buffer;
  /** Of a prompt: what its path says. Its header may yet choose another. */
  dialect?: Dialect;
  references: ReferenceResolver;
  /** Adds the checks that serving has no need of. */
  isThorough: boolean;
}

/** What every kind of item has. */
interface CompiledItem {
  hasHeader: boolean;
  rule?: AccessRules;
  /** Other names that it answers to. */
  aliases: string[];
  /** Links are among them only if its host attaches those, or for a thorough reading. */
  mentions: Mention[];
}

export interface CompiledPrompt extends CompiledItem {
  dialect: DialectName;
  definition: Omit<PromptDefinitionWithoutCallback, "name" | "source"> & { description: string };
  formula?: string;
  /** Set for a skill. */
  skillFile?: SkillFile;
}

export interface CompiledComponent extends CompiledItem {
  description: string;
  settings: JsonObject;
  body: string;
}

/** An item, a reason to pass the file over, or neither after an error. */
export interface CompiledFile {
  item?: CompiledPrompt | CompiledComponent;
  skipped?: string;
  problems: Problem[];
}

/** Gives an item, or why the file holds none. Throws a `FileError`. */
export type Compiler = (
  file: SourceText,
  warn: Warn,
) => Promise<Omit<CompiledFile, "problems">> | Omit<CompiledFile, "problems">;

/** Never rejects: one bad file must not stop the rest. */
export async function compile(file: SourceText, compiler: Compiler): Promise<CompiledFile> {
  const problems: Problem[] = [];
  const warn: Warn = (id, line, message, partial) => {
    problems.push({ ...errorIn(file.path, new FileError(id, message, line, partial)), severity: "warning" });
  };
  try {
    return { ...(await compiler(file, warn)), problems };
  } catch (error) {
    return { problems: [...problems, errorIn(file.path, error)] };
  }
}

export const compilePrompt: Compiler = async (file, warn) => {
  const { name, bytes, references, dialect: byPath = DIALECTS.command } = file;
  const text = decode(bytes);
  refuseConflict(text);
  const document = byPath.split(text);
  if (!document) return { skipped: "TOML with no 'prompt' key" };
  if (document.body === "") return skipEmpty(file, warn);
  const { header } = document;
  const rule = ruleIn(document, warn);
  // These decide how the body is read, so no text can stand in for them.
  const flaw = header.flaws.get("arguments");
  if (flaw) throw flaw;

  const source: DialectInput = { ...document, references, warn, advise: file.isThorough ? warn : undefined };
  const dialect = chooseDialect(source, byPath);
  const { args, formula } = await dialect.read(source);
  const description = readDescription(source, dialect);
  if (source.advise) adviseOfFile(source, dialect, source.advise);
  const item: CompiledPrompt = {
    hasHeader: header !== Header.none,
    rule,
    aliases: aliasesIn(document, name),
    mentions: variablesIn(source).concat(source.advise || dialect.attachesLinks ? linksIn(source) : []),
    dialect: dialect.name,
    definition: Object.assign(readSettings(source, name), { description, args }, rule),
    formula,
    skillFile: byPath === DIALECTS.skill ? skillFileFor(source, bytes, { name, description }) : undefined,
  };
  return { item };
};

export function skipEmpty({ isThorough }: SourceText, warn: Warn): { skipped: string } {
  if (isThorough) warn("empty-body", 1, "the body is empty, so the file is not served");
  return { skipped: "an empty body" };
}

export function aliasesIn({ header }: Document, name: string): string[] {
  const alias = header.text("name");
  return alias === undefined || alias === name ? [] : [alias];
}
