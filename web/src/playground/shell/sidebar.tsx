import { EyeOff, Lock } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Paths, ShownKind } from "../../../../src/apps/cli/dev/contract.js";
import { type Item, idOf } from "../../call/item.js";
import { Finder } from "../../list/finder.js";
import type { Row } from "../../list/item-list.js";
import { LeftOut } from "../../list/left-out.js";
import { entryFor, search } from "../../list/search.js";
import { Blank } from "../../ui/blank.js";
import { ItemIcon } from "../../ui/item-icon.js";
import { ruleText } from "../../ui/rule.js";
import { Tabs } from "../../ui/tabs.js";
import { readJson } from "../../ui/use-json.js";
import { library, rules, status } from "../state/library.js";
import { select, selection } from "../state/route.js";

const GROUPS = {
  Prompts: ["prompts"],
  Tools: ["tools"],
  Resources: ["resources", "resourceTemplates"],
  Others: ["subagent", "instruction", "hooks", "mcp"],
} satisfies Record<string, ShownKind[]>;
type Group = keyof typeof GROUPS;
const GROUP_NAMES = Object.keys(GROUPS) as Group[];

const itemsOf = (group: Group): Item[] => GROUPS[group].flatMap((kind) => library.value?.items[kind] ?? []);
const groupOf = (kind: ShownKind): Group =>
  GROUP_NAMES.find((group) => (GROUPS[group] as ShownKind[]).includes(kind)) ?? "Others";
const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function Sidebar(): JSX.Element {
  const selected = selection.value;
  const [picked, setPicked] = useState<Group | undefined>(undefined);
  const [query, setQuery] = useState("");
  useLayoutEffect(() => setPicked((picked) => (selected ? groupOf(selected.kind) : picked)), [selected?.kind]);

  const counts = useMemo(() => GROUP_NAMES.map((id) => ({ id, count: itemsOf(id).length })), [library.value]);
  const hasOthers = counts.some(({ id, count }) => id === "Others" && count > 0);
  const kept = picked === "Others" && !hasOthers ? undefined : picked;
  const group = kept ?? counts.find(({ count }) => count > 0)?.id ?? "Prompts";
  const listed = useMemo(() => itemsOf(group), [library.value, group]);
  const items = useMatches(listed, query);
  const hidden = useMemo(() => {
    const ids = new Set(listed.map(idOf));
    return status.value?.restricted.filter((it) => groupOf(it.kind) === group && !ids.has(idOf(it))).length;
  }, [listed]);

  // There is room for three. A library of files has no tools, and a server in code no components.
  const isWorthATab = ({ id, count }: { id: Group; count: number }): boolean =>
    hasOthers ? count > 0 || id === group : id !== "Others";

  const blank = library.value && (
    <Blank title={`No ${group.toLowerCase()}${listed.length > 0 ? " match" : ""}`}>
      {listed.length > 0 && "Names, titles, descriptions, tags and paths were searched."}
    </Blank>
  );
  return (
    <nav class="sidebar" aria-label="Library">
      <Tabs
        label="Kind"
        current={group}
        onPick={setPicked}
        tabs={counts.filter(isWorthATab).map(({ id, count }) => ({
          id,
          content: (
            <>
              {id} {count > 0 && <small>{compact.format(count)}</small>}
            </>
          ),
        }))}
      />
      <Finder
        label={group}
        query={query}
        onQuery={setQuery}
        items={items}
        rowOf={rowOf}
        current={items.findIndex(({ kind, key }) => key === selected?.key && kind === selected.kind)}
        onOpen={select}
        blank={blank}
      />
      {Boolean(hidden) && (
        <footer>
          <EyeOff /> {hidden} hidden from this caller
        </footer>
      )}
    </nav>
  );
}

/** The paths are fetched, and the index made, only during a search: a save should not pay for either. */
function useMatches(items: Item[], query: string): Item[] {
  const isSearching = query !== "";
  const [paths, setPaths] = useState<Paths | undefined>(undefined);
  useEffect(() => {
    if (isSearching) readJson<Paths>("/dev/paths").then(setPaths, () => {});
  }, [isSearching, items]);
  const entries = useMemo(
    () => isSearching && items.map((item) => entryFor(item, item.listing, paths?.[idOf(item)])),
    [isSearching, items, paths],
  );
  return useMemo(() => (entries ? search(entries, query) : items), [entries, items, query]);
}

function rowOf(item: Item): Row {
  const rule = rules.value.get(idOf(item));
  const lock = rule && (
    <span class="row-lock" role="img" aria-label="Restricted" title={`Restricted to ${ruleText(rule)}`}>
      <Lock />
    </span>
  );
  return { ...item, id: idOf(item), icon: <ItemIcon {...item} />, badge: item.isLeftOut ? <LeftOut /> : lock };
}
