import { kindOf } from "../../../framework/sources/library.js";
import type { Argument } from "../../formats/definition.js";
import type { Problem } from "../../formats/report.js";
import { MANIFEST } from "../../reader/manifest/manifest.js";
import { addedFindings, givenFileFindings, invokerFindings, mendedFindings, ruleFindings } from "./access.js";
import { argumentFindings } from "./arguments.js";
import { type Change, type Comparison, type Finding, finding, hasImpact, IMPACTS, joined, say } from "./change.js";
import { exposuresIn } from "./exposure.js";
import { manifestFindings } from "./manifest.js";
import { gainedNames, nameFindings } from "./names.js";
import { pairsOf } from "./pairs.js";
import { pathOf, type Served, type Side } from "./side.js";
import { patchesOf } from "./text.js";

export async function compare(base: Side, head: Side): Promise<Omit<Comparison, "base">> {
  const pairs = await pairsOf(base, head);
  const [lost, gained] = [nameFindings(base, head, pairs), gainedNames(base, head)];
  const changes = new Map<Served, Change>();
  /** The prompts with new text, unless more people are already known to see them. */
  const mayExpose = new Map<Served, Served | undefined>();
  const record = async (
    before: Served | undefined,
    after: Served,
    status: Change["status"],
    findings: Finding[],
  ): Promise<void> => {
    const patches = await patchesOf(before, after);
    const isWidened = (): boolean => findings.some(({ id }) => id === "access-widened" || id === "newly-served");
    if (!isWidened() && status !== "mended") findings.push(...givenFileFindings(after, base));
    changes.set(after, { ...identityOf(after, head), status, findings, patches });
    const isRewritten = patches.length > 0 || before?.prompt.file.bytes !== after.prompt.file.bytes;
    if (isRewritten && !isWidened()) mayExpose.set(after, before);
  };

  for (const before of base.served) {
    const after = pairs.get(before);
    const ofNames = lost.get(before) ?? [];
    if (!after) {
      changes.set(before, goneChange(before, base, head, ofNames));
      continue;
    }
    const names = gained.get(after);
    if (names) ofNames.push(finding("name-added", say`now answers to ${joined(names)}`));
    if (ofNames.length === 0 && isUntouched(before, after)) continue;
    const status = pathOf(before) === pathOf(after) ? "changed" : "moved";
    await record(before, after, status, [...ofNames, ...differences(before, after)]);
  }
  const kept = new Set(pairs.values());
  for (const after of head.served.filter((served) => !kept.has(served))) {
    if (base.errorIn(pathOf(after))) await record(undefined, after, "mended", mendedFindings(after, base));
    else await record(undefined, after, "added", addedFindings(after, base));
  }
  for (const [after, exposure] of await exposuresIn(mayExpose, base)) changes.get(after)?.findings.push(exposure);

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
  return { changes: all.sort((a, b) => rankOf(a) - rankOf(b)), problems: newErrors(base, head) };
}

function isNoticeable({ status, findings, patches }: Change): boolean {
  return status !== "changed" || findings.length + patches.length > 0;
}

/** Both sides were read with one cache, so what has not changed is the same object. */
function isUntouched(before: Served, after: Served): boolean {
  const [old, now] = [before.prompt, after.prompt];
  return old.file === now.file && old.bundle === now.bundle && before.rule?.key === after.rule?.key;
}

function differences(before: Served, after: Served): Finding[] {
  const argumentsOf = ({ prompt }: Served): Argument[] => prompt.file.compiled.definition.args as Argument[];
  const findings = [
    ...ruleFindings(before.rule, after.rule),
    ...invokerFindings(before, after),
    ...argumentFindings(argumentsOf(before), argumentsOf(after)),
  ];
  const [was, is] = [kindOf(before.prompt), kindOf(after.prompt)];
  if (was === "skill" && is !== "skill") findings.push(finding("skill-lost", say`no longer a skill`, "breaking"));
  if (was !== "skill" && is === "skill") findings.push(finding("skill-added", say`now a skill`));
  if (pathOf(before) !== pathOf(after)) findings.push(finding("moved", say`moved from ${pathOf(before)}`));
  return findings;
}

function goneChange(before: Served, base: Side, head: Side, ofNames: Finding[]): Change {
  const identity = identityOf(before, base);
  const isBroken = head.errorIn(identity.file) !== undefined;
  const loss = isBroken
    ? finding("not-served", say`has an error, so it cannot be served`, "breaking")
    : finding("name-lost", say`no longer served`, "breaking");
  return { ...identity, status: isBroken ? "broken" : "removed", findings: [loss, ...ofNames], patches: [] };
}

function identityOf(served: Served, side: Side): Pick<Change, "kind" | "name" | "file"> {
  return { kind: kindOf(served.prompt), name: side.nameOf(served), file: pathOf(served) };
}

function rankOf(change: Change): number {
  const rank = IMPACTS.findIndex((impact) => hasImpact(change, impact));
  return rank === -1 ? IMPACTS.length : rank;
}

function newErrors(base: Side, head: Side): Problem[] {
  const keyOf = ({ id, file, usedBy }: Problem): string => JSON.stringify([id, file, usedBy]);
  const known = new Set(base.errors.map(keyOf));
  return head.errors.filter((error) => !known.has(keyOf(error)));
}
