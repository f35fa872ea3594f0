import { Search } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ItemList, type Row } from "./item-list.js";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

/** In a narrow window the list gives way to the open item. */
const narrow = matchMedia("(width < 760px)");
/** On a phone, the keyboard would cover the list. */
const touch = matchMedia("(pointer: coarse)");

interface FinderProps<Found> {
  /** What the list holds, such as "Prompts". */
  label: string;
  query: string;
  onQuery: (query: string) => void;
  /** What matches the query, the best first. */
  items: Found[];
  rowOf: (item: Found) => Row;
  /** The index of the open one, or -1. */
  current: number;
  /** Without an item, closes the open one. Stepping through the list leaves no history. */
  onOpen: (item: Found | undefined, history?: "replaceState") => void;
  filters?: ComponentChildren;
  /** Shown in place of an empty list. */
  blank: ComponentChildren;
}

/** A search box over a list, worked with the keyboard from the box. */
export function Finder<Found>(props: FinderProps<Found>): JSX.Element {
  const { label, query, onQuery, items, rowOf, current, onOpen, filters, blank } = props;
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => listenForShortcuts(input.current, () => onOpen(undefined)), []);
  // Whether the open item was picked after the last letter was typed, rather than left open from before.
  const hasPicked = useRef(true);
  // Where the arrows are in a narrow window, in which to open an item would hide the list.
  const [marked, setMarked] = useState(-1);
  const active = current >= 0 ? current : Math.min(marked, items.length - 1);

  useEffect(() => {
    if (!narrow.matches || touch.matches) return;
    (input.current?.offsetParent ? input.current : document.querySelector("main"))?.focus();
  }, [current >= 0]);

  function pick(item: Found | undefined, history?: "replaceState"): void {
    hasPicked.current = true;
    if (item === undefined) return;
    setMarked(narrow.matches ? items.indexOf(item) : -1);
    onOpen(item, history);
  }

  function step(by: number): void {
    const from = hasPicked.current || !query || active === 0 ? active : -1;
    const to = Math.max(0, Math.min(items.length - 1, from + by));
    hasPicked.current = true;
    if (narrow.matches) setMarked(to);
    else pick(items[to], "replaceState");
    // A clicked row leaves the page once it scrolls out of sight, and would take the focus with it.
    input.current?.focus();
  }

  function enter(): void {
    const isChosen = hasPicked.current || !query || current === 0;
    if (isChosen && current >= 0) focusArguments();
    else pick(items[isChosen ? Math.max(0, active) : 0]);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing || event.metaKey || event.ctrlKey || event.target instanceof HTMLSelectElement) return;
    const by = STEPS[event.key];
    if (by) step(by);
    else if (event.key === "Enter" && event.target === input.current) enter();
    else return;
    event.preventDefault();
  }

  return (
    <search class="finder" onKeyDown={onKeyDown}>
      <div class="search">
        <Search />
        <input
          ref={input}
          class="input"
          type="search"
          aria-label="Search"
          aria-controls="items"
          aria-activedescendant={active >= 0 ? `item-${active}` : undefined}
          placeholder={`Search ${label.toLowerCase()}`}
          autocomplete="off"
          spellcheck={false}
          value={query}
          onInput={(event) => {
            hasPicked.current = false;
            setMarked(-1);
            onQuery(event.currentTarget.value);
          }}
        />
        {!query && <kbd>/</kbd>}
      </div>
      {filters}
      {items.length > 0 ? (
        <ItemList
          key={`${label} ${query}`}
          label={label}
          items={items}
          rowOf={rowOf}
          current={active}
          followsCurrent={hasPicked.current || !query}
          onOpen={pick}
        />
      ) : (
        blank
      )}
    </search>
  );
}

function focusArguments(): void {
  document.querySelector<HTMLElement>(".arguments .field :is(.input, button, input)")?.focus();
}

function listenForShortcuts(input: HTMLInputElement | null, showList: () => void): () => void {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && (event.target as Element).matches("main")) {
      event.preventDefault();
      focusArguments();
    }
    const typing = (event.target as Element).matches("input, textarea, select");
    const wanted = event.metaKey || event.ctrlKey ? event.key === "k" : event.key === "/" && !typing;
    if (!wanted) return;
    event.preventDefault();
    const select = (): void => {
      input?.focus();
      input?.select();
    };
    if (input?.offsetParent) select();
    else {
      showList();
      requestAnimationFrame(select);
    }
  };
  if (!touch.matches) input?.focus();
  addEventListener("keydown", onKeyDown);
  return () => removeEventListener("keydown", onKeyDown);
}
