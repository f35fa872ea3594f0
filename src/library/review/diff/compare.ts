import type { Problem } from "../../formats/report.js";
import { MANIFEST } from "../../reader/manifest/manifest.js";
import { accessFindings } from "./access.js";
import { argumentFindings, itemArguments } from "./arguments.js";
import { type Change, type Comparison, type Finding, finding, hasImpact, IMPACTS, say } from "./change.js";
import { exposuresIn } from "./exposure.js";
import { manifestFindings } from "./manifest.js";
import { isCalled, nameFindings } from "./names.js";
import { pairItems } from "./pairs.js";
import { isSameContent, makePatches } from "./patches.js";
import { runsFindings } from "./runs.js";
import type { DiffFile, DiffItem, Side } from "./side.js";

export async function compare(base: Side, head: Side): Promise<Omit<Comparison, "base">> {
  const pairs = pairItems(base, head);
  const earlier = new Map([...pairs].map(([before, after]) => [after, before]));
  const lostNames = nameFindings(base, head, pairs);
  const changes = new Map<DiffItem, Change>();
  /** The items with new text, unless more people are already known to see them. */
  const mayExpose = new Map<DiffItem, DiffItem | undefined>();

  for (const after of head.items) {
    const before = earlier.get(after);
    const findings = [...((before && lostNames.get(before)) ?? [])];
    const isSameText = before !== undefined && hasSameFiles(before, after);
    if (!isSameText || !isServedAlike(before, after, base, head)) {
      findings.unshift(...runsFindings(before, after, base, head), ...accessFindings(before, after, base));
    }
    if (before) findings.push(...useFindings(before, after));
    const patches = isSameText ? [] : await makePatches(before, after);
    changes.set(after, { ...identify(after), status: changeStatus(before, after, base), findings, patches });
    const isWider = findings.some(({ id }) => id === "access-widened" || id === "newly-served");
    if (!isSameText && !isWider) mayExpose.set(after, before);
  }
  for (const [after, exposure] of exposuresIn(mayExpose, base)) changes.get(after)?.findings.push(exposure);
  for (const before of base.items) {
    if (!pairs.has(before)) changes.set(before, describeLoss(before, head, lostNames.get(before)));
  }

  const findings = manifestFindings(base, head);
  const manifest: Change = {
    kind: "manifest",
    name: MANIFEST,
    file: MANIFEST,
    status: "changed",
    findings,
    patches: [],
  };
  const all = [manifest, ...changes.values()].filter(isNoticeable);
  return { changes: all.sort((a, b) => rank(a) - rank(b)), problems: newErrors(base, head) };
}

function hasSameFiles(before: DiffItem, after: DiffItem): boolean {
  const isSame = (file: DiffFile, index: number): boolean => {
    const other = after.files[index];
    return other !== undefined && (file.role === "own" || file.name === other.name) && isSameContent(file, other);
  };
  // The same bytes mean something else in another dialect, and a plugin's entry is in no file of its own.
  const [was, is] = [before, after].map(({ prompt, settings }) => JSON.stringify([prompt?.dialect, settings]));
  return was === is && before.files.length === after.files.length && before.files.every(isSame);
}

/** Most items of a large library have not changed at all, and this spares the reading of them. */
function isServedAlike(before: DiffItem, after: DiffItem, base: Side, head: Side): boolean {
  const terms = ({ rule, files, source }: DiffItem, side: Side): string =>
    JSON.stringify([rule?.key, files.map((file) => file.rule?.key), source.isOptional, side.allowedIn(source)]);
  return terms(before, base) === terms(after, head);
}

/** What those who use it will notice, besides a name that is lost. */
function useFindings(before: DiffItem, after: DiffItem): Finding[] {
  const findings = argumentFindings(itemArguments(before), itemArguments(after));
  if (before.kind !== after.kind) {
    const isLost = before.kind === "skill";
    findings.push(
      isLost ? finding("skill-lost", say`no longer a skill`, "breaking") : finding("skill-added", say`now a skill`),
    );
  }
  // Its name stands in front of its commands and subagents.
  const impact = after.kind === "plugin" ? "breaking" : undefined;
  if (before.name !== after.name) findings.push(finding("renamed", say`was listed as ${before.name}`, impact));
  if (before.path !== after.path) findings.push(finding("moved", say`moved from ${before.path}`));
  return findings;
}

function changeStatus(before: DiffItem | undefined, after: DiffItem, base: Side): Change["status"] {
  if (before) return before.path === after.path ? "changed" : "moved";
  return base.errorIn(after.path) ? "mended" : "added";
}

function describeLoss(item: DiffItem, head: Side, ofNames: Finding[] = []): Change {
  const isBroken = head.errorIn(item.path) !== undefined;
  const loss = isBroken
    ? finding("not-served", say`has an error, so it cannot be served`, "breaking")
    : finding("name-lost", say`no longer served`, isCalled(item) ? "breaking" : undefined);
  return { ...identify(item), status: isBroken ? "broken" : "removed", findings: [loss, ...ofNames], patches: [] };
}

function identify({ kind, name, path }: DiffItem): Pick<Change, "kind" | "name" | "file"> {
  return { kind, name, file: path };
}

function isNoticeable({ status, findings, patches }: Change): boolean {
  return status !== "changed" || findings.length + patches.length > 0;
}

function rank(change: Change): number {
  const position = IMPACTS.findIndex((impact) => hasImpact(change, impact));
  return position === -1 ? IMPACTS.length : position;
}

function newErrors(base: Side, head: Side): Problem[] {
  const key = ({ id, file, usedBy }: Problem): string => JSON.stringify([id, file, usedBy]);
  const known = new Set(base.errors.map(key));
  return head.errors.filter((error) => !known.has(key(error)));
}
