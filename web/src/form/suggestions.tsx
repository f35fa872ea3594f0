import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CompleteResult } from "../../../src/framework/protocol/types.js";

type Completion = CompleteResult["completion"];

export type Completer = (typed: string, signal: AbortSignal) => Promise<Completion>;

const NONE: Completion & { typed?: string } = { values: [] };
// Past this a value is pasted text, not the start of a choice.
const LONGEST_TYPED = 200;

interface Suggesting {
  /** Spread these on the input. */
  inputProps: object;
  popup: JSX.Element | undefined;
  reopen: () => void;
}

/** Makes a combobox of an input, with what the server suggests for the text typed so far. */
export function useSuggestions(
  id: string,
  typed: string,
  complete: Completer | undefined,
  onPick: (value: string) => void,
): Suggesting {
  const [open, setOpen] = useState(false);
  const [completion, setCompletion] = useState(NONE);
  const [active, setActive] = useState(-1);
  const list = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    setActive(-1);
    if (!open || !complete || typed.length > LONGEST_TYPED || typed.includes("\n")) return setCompletion(NONE);
    const controller = new AbortController();
    complete(typed, controller.signal).then(
      (found) => setCompletion({ ...found, typed }),
      () => controller.signal.aborted || setCompletion(NONE),
    );
    return () => controller.abort();
  }, [open, typed]);

  useLayoutEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const { values, total, hasMore } = completion;
  const shown = open && values.some((value) => value !== typed);
  const pick = (value: string): void => {
    onPick(value);
    setOpen(false);
  };

  function onKeyDown(event: KeyboardEvent): void {
    if (!shown || event.isComposing || event.metaKey || event.ctrlKey || event.shiftKey) return;
    // A field that completes seldom wants a new line, so Enter takes the likeliest. One for earlier text is not that.
    const exact = values.find((value) => value.toLowerCase() === typed.toLowerCase());
    const likeliest = completion.typed !== typed || values.includes(typed) ? typed : (exact ?? values[0]);
    const picked = values[active] ?? (event.key === "Enter" ? likeliest : undefined);
    if (event.key === "ArrowDown") setActive((active + 1) % values.length);
    else if (event.key === "ArrowUp") setActive((active <= 0 ? values.length : active) - 1);
    else if (event.key === "Escape") setOpen(false);
    else if ((event.key === "Enter" || event.key === "Tab") && picked !== undefined) pick(picked);
    else return;
    if (event.key !== "Tab") event.preventDefault();
  }

  const inputProps = {
    onKeyDown,
    onFocus: () => setOpen(true),
    onClick: () => setOpen(true),
    onBlur: () => setOpen(false),
    "aria-autocomplete": complete && "list",
    "aria-controls": shown ? `${id}-list` : undefined,
    "aria-activedescendant": shown && active >= 0 ? `${id}-${active}` : undefined,
  };
  const popup = shown ? (
    // Pressing here must not take the focus from the input, which would close the list.
    <div class="suggestions" role="listbox" id={`${id}-list`} ref={list} tabIndex={-1} onMouseDown={keepFocus}>
      {values.map((value, index) => (
        <button
          key={index}
          type="button"
          role="option"
          id={`${id}-${index}`}
          tabIndex={-1}
          aria-selected={index === active}
          onClick={() => pick(value)}
        >
          {value}
        </button>
      ))}
      {hasMore && <small>{total ? `${(total - values.length).toLocaleString()} more` : "More"}: keep typing</small>}
    </div>
  ) : undefined;
  return { inputProps, popup, reopen: () => setOpen(true) };
}

function keepFocus(event: Event): void {
  event.preventDefault();
}
