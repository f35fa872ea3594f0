// Turns one file into what is served of it. The dialect follows from its path and header.

import type { AccessRules } from "../../framework/access/rule.js";
import type { PromptDefinitionWithoutCallback } from "../../framework/definitions/prompt.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import type { MaybePromise } from "../../framework/support/maybe-promise.js";
import { adviseOf } from "./advice.js";
import type { Compiled, Dialect, DialectInput, DialectName, ReferenceResolver } from "./definition.js";
import { DIALECTS, dialectOf } from "./dialects/index.js";
import { sourceOf } from "./dialects/writing.js";
import { accessOf, mentionsRule } from "./header/access.js";
import { type Document, Header } from "./header/header.js";
import { linksIn, type Mention, variablesIn } from "./mentions.js";
import { errorIn, FileError, type Problem, type Warn } from "./report.js";
import { descriptionOf, settingsOf } from "./settings.js";
import type { SkillFile } from "./skills/skill-file.js";
import { lazy } from "./support.js";
import { decode, isCutShort } from "./text.js";

interface PromptSource {
  /** As problems name it. */
  path: string;
  name: string;
  /** What its path says. Its header may yet choose another. */
  dialect: Dialect;
  bytes: Buffer;
  /** The file as it last read without an error, however long ago. It shows a save that is only half done. */
  lastGoodBytes?: Buffer;
}

export interface Draft {
  dialect: DialectName;
  hasHeader: boolean;
  access: AccessRules;
  /** For `buildPrompt`, with `render`. It has the rule too. */
  definition: Omit<PromptDefinitionWithoutCallback, "name" | "source"> & { description: string };
  render: (values: JsonObject) => MaybePromise<ReturnType<Compiled["render"]>>;
  formula: Compiled["formula"];
  /** Other names that it answers to. */
  aliases: string[];
  /** Links are among them only if its host attaches those, or for a thorough reading. */
  mentions: Mention[];
  /** Set for a skill. */
  skillFile?: SkillFile;
}

/** A draft, a reason to pass the file over, or neither after an error. */
export interface Reading {
  draft?: Draft;
  skipped?: string;
  /** Set only if the file's rule is known for sure, as it may be after an error. Without it, no old version may stay. */
  access?: AccessRules;
  problems: Problem[];
}

const loadSkillFile = lazy(() => import("./skills/skill-file.js"));

/** Never rejects: one bad file must not stop the rest. `thorough` adds the checks that serving has no need of. */
export async function readPrompt(
  file: PromptSource,
  references: ReferenceResolver,
  thorough: boolean,
): Promise<Reading> {
  const reading: Reading = { problems: [] };
  const warn: Warn = (id, line, message, partial) => {
    reading.problems.push({ ...errorIn(file.path, new FileError(id, message, line, partial)), severity: "warning" });
  };
  const advise = thorough ? warn : undefined;
  try {
    const document = await file.dialect.split(decode(file.bytes));
    if (!document) return { skipped: "TOML with no 'prompt' key", problems: [] };
    if (document.body === "") {
      advise?.("empty-body", 1, "the body is empty, so the file is not served");
      return { ...reading, skipped: "an empty body" };
    }
    refuseIfCutShort(file);
    reading.access = accessOf(document, warn);
    const { header, body, bodyLine } = document;
    reading.draft = await draftOf(file, { header, body, bodyLine, references, warn, advise }, reading.access);
  } catch (error) {
    const problem = errorIn(file.path, error);
    reading.problems.push(problem);
    if (problem.id === "bad-header" && !mentionsRule(file.bytes)) reading.access = {};
  }
  return reading;
}

/** In TOML a rule may follow the prompt, so the first part of a restricted file can be a whole, open one. */
function refuseIfCutShort({ bytes, lastGoodBytes }: PromptSource): void {
  if (!lastGoodBytes || !isCutShort(bytes, lastGoodBytes)) return;
  if (!/^(?:roles|permissions)[ \t]*=/im.test(lastGoodBytes.toString("utf8", bytes.length))) return;
  const message =
    "the file now stops short of its access rule, as if half saved; to open it, put a comment in the rule's place";
  throw new FileError("cut-short", message);
}

async function draftOf(file: PromptSource, source: DialectInput, access: AccessRules): Promise<Draft> {
  const { header } = source;
  const { name, bytes } = file;
  // These decide how the body is read, so no text can stand in for them.
  const flaw = header.flaws.get("arguments");
  if (flaw) throw flaw;

  const dialect = dialectOf(source, file.dialect);
  const { args, render, formula } = await dialect.read(source);
  const description = descriptionOf(source, dialect);
  const alias = header.text("name");
  if (source.advise) adviseOf(source, dialect, source.advise);
  return {
    dialect: dialect.name,
    hasHeader: header !== Header.none,
    access,
    definition: Object.assign(settingsOf(source, name), { description, args }, access),
    render: dialect.usesOtherFiles ? render : renderOnDemand(dialect, bytes),
    formula,
    aliases: alias === undefined || alias === name ? [] : [alias],
    mentions: variablesIn(source).concat(source.advise || dialect.attachesLinks ? linksIn(source) : []),
    skillFile:
      file.dialect === DIALECTS.skill
        ? (await loadSkillFile()).skillFileFor(source, bytes, { name, description })
        : undefined,
  };
}

/** A session asks for few of a library's prompts. So only the bytes are kept, and are read again for the first get. */
function renderOnDemand(dialect: Dialect, bytes: Buffer): Draft["render"] {
  let render: Draft["render"] = async (values) => {
    const document = (await dialect.split(decode(bytes))) as Document;
    ({ render } = await dialect.read(sourceOf(document)));
    return render(values);
  };
  return (values) => render(values);
}
