// Finds pasted tokens and keys, with the patterns of secretlint. A warning says where one is, and never what it is.

import { posix } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { KEY_PREFIX } from "../../../framework/access/keys.js";
import { type Library, otherFiles, type Source } from "../../../framework/sources/library.js";
import { allMatches, decode, isText, lineAt } from "../../formats/text.js";
import type { HeldFile } from "../../reader/source/files.js";
import type { Advice } from "./advice.js";

const RULE_PREFIX = "@secretlint/secretlint-rule-";
/** It needs secretlint's runner, and finds no secret. */
const COMMENTS_RULE = "filter-comments";
const OWN_KEY = new RegExp(`\\b${KEY_PREFIX}[\\da-f]{64}`, "g");
const EXAMPLE_MARK = "secretlint-disable-line";

export async function findSecrets({ sources }: Library): Promise<Advice[]> {
  const advice: Advice[] = [];
  for (const source of sources) {
    for (const [file, bytes] of servedFiles(source)) {
      const text = isText(bytes) ? decode(bytes) : "";
      for (const [line, kind] of await scan(file, text)) {
        const message = `this looks like a secret (${kind}), and the file goes to people's machines; revoke it and take it out or, if it is an example, add '${EXAMPLE_MARK}' to its line`;
        advice.push({ id: "secret", file, line, severity: "warning", message, source: source.name });
      }
    }
  }
  return advice;
}

/** By their paths in the library. */
function servedFiles({ prompts, bundles, components = [], plugins = [] }: Source): Map<string, Uint8Array> {
  const texts = prompts.flatMap(({ file }) => [file, ...(file.used ?? [])]);
  const held = [
    ...bundles.flatMap(otherFiles),
    ...components.flatMap(({ file, files = [] }) => [file, ...files]),
    ...plugins.flatMap(({ files }) => files),
  ] as HeldFile[];
  return new Map([
    ...texts.map(({ path, bytes }) => [path, bytes] as const),
    ...held.map(({ origin, bytes }) => [origin, bytes] as const),
  ]);
}

/** The kind of secret on each line that has one. The rules are run bare, since secretlint's runner profiles each call. */
async function scan(filePath: string, content: string): Promise<Map<number, string>> {
  const found = new Map<number, string>();
  const add = (offset: number, kind: string): void => {
    const line = lineAt(content, offset);
    const end = content.indexOf("\n", offset);
    if (!content.slice(offset, end === -1 ? undefined : end).includes(EXAMPLE_MARK)) found.set(line, kind);
  };
  for (const { index } of allMatches(content, OWN_KEY)) add(index, "cuecard");
  const source = { filePath, content, ext: posix.extname(filePath) } as SecretLintSourceCode;
  for (const rule of rules) {
    const kind = rule.meta.id.replace(RULE_PREFIX, "");
    if (kind === COMMENTS_RULE) continue;
    const context = {
      // The rules' own messages quote the secret, so only their ids are made.
      createTranslator: () => (id: string) => id,
      report({ message, range }: { message: string; range: [number, number] }): void {
        if (message !== "AWSAccountID") add(range[0], kind);
      },
    };
    await rule.create(context as unknown as SecretLintRuleContext, { enableIDScanRule: true }).file?.(source);
  }
  return found;
}
