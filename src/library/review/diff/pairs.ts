import { groupBy } from "../../../framework/support/maps.js";
import { pathOf, type Served, type Side } from "./side.js";
import { bodyOf } from "./text.js";

/** Which prompt each one of the base has become. */
export type Pairs = ReadonlyMap<Served, Served>;

/** A prompt stays the same one if it keeps its file or, failing that, its name or its text. */
export async function pairsOf(base: Side, head: Side): Promise<Pairs> {
  const pairs = new Map<Served, Served>();
  const free = new Set(head.served);
  let unpaired = base.served;
  const pairBy = (choicesFor: (before: Served) => readonly Served[] | undefined): void => {
    unpaired = unpaired.filter((before) => {
      const after = choicesFor(before)?.find((choice) => free.has(choice));
      if (after && free.delete(after)) pairs.set(before, after);
      return !after;
    });
  };

  const byPath = groupBy(free, pathOf);
  // Two sources may serve one file.
  pairBy((before) => byPath.get(pathOf(before))?.filter((after) => sourceOf(after) === sourceOf(before)));
  pairBy((before) => byPath.get(pathOf(before)));

  // A file that is broken on one side has neither gone nor come.
  unpaired = unpaired.filter((before) => !head.errorIn(pathOf(before)));
  for (const after of free) if (base.errorIn(pathOf(after))) free.delete(after);
  if (unpaired.length === 0 || free.size === 0) return pairs;

  const bodies = new Map<Served, string>();
  for (const served of [...unpaired, ...free]) bodies.set(served, await bodyOf(served));
  const byBody = groupBy(free, (after) => bodies.get(after));
  const view = head.registry.everything();
  const namesakes = (before: Served): Served[] => view.holdersOf("prompt", base.nameOf(before)) as Served[];
  pairBy((before) => namesakes(before).filter((after) => bodies.get(after) === bodies.get(before)));
  pairBy((before) => byBody.get(bodies.get(before)));
  pairBy(namesakes);
  return pairs;
}

function sourceOf({ published }: Served): string | undefined {
  return published?.source.name;
}
