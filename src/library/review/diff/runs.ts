// Whether an item lets more run on people's machines than it did.

import { isDeepStrictEqual } from "node:util";
import type { Rule } from "../../../framework/access/rule.js";
import { isObject } from "../../../framework/protocol/guards.js";
import { groupBy } from "../../../framework/support/maps.js";
import { memoized } from "../../../framework/support/memoized.js";
import { parseJsonObject } from "../../formats/components.js";
import { geminiDirectives, markdownDirectives } from "../../formats/dialects/directives.js";
import { CLAUDE_DIRECTIVE } from "../../formats/dialects/dollars.js";
import { GUARDED, isScript, PLUGIN_MANIFEST } from "../../formats/runnable.js";
import { allMatches, decode, isText } from "../../formats/text.js";
import { admitsMore } from "./audience.js";
import { type Finding, finding, Sentence, some } from "./change.js";
import { readDocument, textsIn, wholeText } from "./document.js";
import type { DiffFile, DiffItem, Side } from "./side.js";
import { toolFindings } from "./tools.js";

type GuardedKind = keyof typeof GUARDED;

/** One thing that can run. */
interface Runnable {
  id: keyof typeof NOUNS;
  name: string;
  /** All that decides what it does. */
  content: unknown;
  rule: Rule | undefined;
}

const RUNNABLE_IDS = { hooks: "hook", mcp: "mcp-server" } as const;
const NOUNS = { hook: "hook", "mcp-server": "MCP server", script: "script", "shell-directive": "shell directive" };

export function runsFindings(before: DiffItem | undefined, after: DiffItem, base: Side, head: Side): Finding[] {
  const key = ({ id, name }: Runnable): string => `${id} ${name}`;
  const had = groupBy(before ? findRunnables(before, base) : [], key);
  const isNowInstalled = before?.source.isOptional && !after.source.isOptional;
  const judge = (runnable: Runnable): string | undefined => {
    const namesakes = had.get(key(runnable));
    if (!namesakes) return "new";
    const rules = namesakes
      .filter(({ content }) => isDeepStrictEqual(content, runnable.content))
      .map(({ rule }) => rule);
    if (rules.length === 0) return "changed";
    return isNowInstalled || admitsMore(runnable.rule, rules) ? "more people get the" : undefined;
  };

  const findings: Finding[] = [];
  for (const [id, runnables] of groupBy(findRunnables(after, head), ({ id }) => id)) {
    for (const [verdict, alike] of groupBy(runnables, judge)) {
      const names = [...new Set(alike.map(({ name }) => name))];
      const words = `${verdict} ${NOUNS[id]}${names.length > 1 ? "s" : ""} `;
      if (verdict) findings.push(finding(id, new Sentence([words, ""], [some(names)]), "runs"));
    }
  }
  return [...findings, ...toolFindings(before, after)];
}

function findRunnables(item: DiffItem, side: Side): Runnable[] {
  const { kind, rule, files } = item;
  const allowed = side.allowedIn(item.source);
  // Such an item is not delivered, and nor are its scripts.
  if ((kind === "hooks" || kind === "mcp") && !allowed.includes(kind)) return [];
  const others = files.filter(({ role }) => role === "bundled");
  const inFiles = kind === "plugin" ? others.flatMap((file) => findInPluginFile(file, allowed)) : [];
  const commands = findCommands(side).get(item.source) ?? [];
  const isRun = ({ name, bytes, isExecutable }: DiffFile): boolean =>
    isScript({ path: name, bytes, executable: isExecutable }) || commands.some((each) => each.includes(`/${name}`));
  return [
    ...findInSettings(item.settings ? allEntries(item.settings) : readDocument(item).header.entries, allowed, rule),
    ...inFiles,
    ...others
      .filter(isRun)
      .map((file): Runnable => ({ id: "script", name: file.name, content: comparableContent(file), rule: file.rule })),
    ...findDirectives(item).map((name): Runnable => ({ id: "shell-directive", name, content: name, rule })),
  ];
}

/** The words of each source's hooks and MCP settings. A file that they name is a script, whatever it looks like. */
const findCommands = memoized((side: Side): Map<DiffItem["source"], string[]> => {
  const running = side.items.filter(({ kind, source }) => side.allowedIn(source).includes(kind as GuardedKind));
  const bySource = [...groupBy(running, ({ source }) => source)];
  return new Map(bySource.map(([source, items]) => [source, items.flatMap(({ settings }) => textsIn(settings))]));
});

function findInSettings(
  entries: [string, unknown][],
  allowed: readonly GuardedKind[],
  rule: Rule | undefined,
): Runnable[] {
  return entries.flatMap(([key, value]) => {
    const kind = allowed.find((each) => GUARDED[each].key.test(key.trim()));
    if (!kind) return [];
    const parts: [string, unknown][] = isObject(value) ? Object.entries(value) : [[key, value]];
    const id = RUNNABLE_IDS[kind];
    return parts.flatMap(([name, part]) =>
      splitHooks(part).map((content): Runnable => ({ id, name: describeRunnable(name, content), content, rule })),
    );
  });
}

/** An event has a list of matchers, and each has a list of hooks. To remove one hook leaves the others as they were. */
function splitHooks(part: unknown): unknown[] {
  return [part].flat().flatMap((matcher) => {
    if (!isObject(matcher) || !Array.isArray(matcher.hooks)) return [matcher];
    const { hooks, ...shared } = matcher;
    return hooks.map((hook) => ({ shared, ...(isObject(hook) ? hook : { hook }) }));
  });
}

/** Such as `Stop: ./notify.sh`. */
function describeRunnable(name: string, content: unknown): string {
  const { command, args, bash, url } = isObject(content) ? content : { command: content };
  const words = textsIn([command, args, bash, url]);
  return words.length > 0 ? `${name}: ${words.join(" ")}` : name;
}

/** Hosts also run what is in files that are no items, such as another host's hooks, or language servers. */
function findInPluginFile(file: DiffFile, allowed: readonly GuardedKind[]): Runnable[] {
  const { name, rule } = file;
  const whole = (kind: GuardedKind): Runnable[] => [
    { id: RUNNABLE_IDS[kind], name, content: comparableContent(file), rule },
  ];
  if (!PLUGIN_MANIFEST.test(name)) return allowed.filter((kind) => GUARDED[kind].file.test(name)).flatMap(whole);
  try {
    return findInSettings(allEntries(parseJsonObject(decode(file.bytes))), allowed, rule);
  } catch {
    // A host may be able to read it all the same.
    return allowed.flatMap(whole);
  }
}

/** At any depth, since a marketplace's manifest holds each plugin's. The keys inside a hook are left out. */
function allEntries(value: unknown): [string, unknown][] {
  if (Array.isArray(value)) return value.flatMap(allEntries);
  const entries = isObject(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, inner]) => [[key, inner], ...(GUARDED.hooks.key.test(key) ? [] : allEntries(inner))]);
}

/** Those in a code fence count too, since a host may run what Cuecard takes for an example. */
function findDirectives(item: DiffItem): string[] {
  if (!item.prompt) return [];
  const text = wholeText(item);
  const spans = item.prompt.dialect === "gemini" ? geminiDirectives(text) : markdownDirectives(text, /!`[^`\n]+`/g);
  const inFences = allMatches(text, CLAUDE_DIRECTIVE).map(([directive]) => directive);
  return [...spans.map(({ start, end }) => text.slice(start, end)), ...inFences];
}

/** Git may change a text's line ends as it checks it out. */
function comparableContent({ bytes }: DiffFile): unknown {
  return isText(bytes) ? decode(bytes) : bytes;
}
