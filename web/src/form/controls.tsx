import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { asText } from "../../../src/framework/support/text.js";
import { Chip } from "../ui/chip.js";
import type { Field } from "./fields.js";
import { afterEdit, withLineFeeds } from "./line-ends.js";
import { type Completer, useSuggestions } from "./suggestions.js";

export interface ControlProps {
  field: Field;
  value: string;
  onChange: (value: string) => void;
  complete?: Completer;
  /** Ties the control to its label, description and error. */
  attributes: { id: string; "aria-describedby": string; "aria-invalid": boolean; "aria-required": boolean };
}

export const CONTROLS: Record<Field["control"], (props: ControlProps) => JSX.Element> = {
  text: Typed,
  number: Typed,
  select: Select,
  switch: Switch,
  checkboxes: Checkboxes,
};

function Typed({ field, value, onChange, complete, attributes }: ControlProps): JSX.Element {
  const { inputProps, popup, reopen } = useSuggestions(attributes.id, value, complete, onChange);
  const pasted = useRef<string | undefined>(undefined);
  const shown = withLineFeeds(value);
  const shared = {
    ...attributes,
    ...inputProps,
    value: shown,
    class: "input",
    autocomplete: "off",
    placeholder: field.preset ?? { array: "a, b  or  [ … ]", object: "{ … }" }[field.types.join()],
    onPaste({ clipboardData }: ClipboardEvent): void {
      pasted.current = clipboardData?.getData("text/plain");
    },
    onInput({ currentTarget }: { currentTarget: HTMLInputElement | HTMLTextAreaElement }): void {
      onChange(afterEdit(value, currentTarget.value, currentTarget.selectionEnd ?? 0, pasted.current));
      pasted.current = undefined;
      reopen();
    },
  };
  return (
    <div class="combobox">
      {field.control === "number" ? (
        // With type="number", the browser reports text that is no number as empty, and the default would apply.
        <input {...shared} type="text" />
      ) : (
        <textarea {...shared} rows={shown.split("\n", 16).length} spellcheck={false} autocapitalize="off" />
      )}
      {popup}
    </div>
  );
}

function Select({ field, value, onChange, attributes }: ControlProps): JSX.Element {
  // A save can remove the chosen member. It stays on show, beside the server's complaint about it.
  const removed = value && !field.choices.some((choice) => choice.value === value);
  return (
    <select
      {...attributes}
      class="input"
      value={value || (field.preset ?? "")}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {field.preset === undefined && <option value="">{field.required ? "Choose…" : "Not set"}</option>}
      {removed && <option value={value}>{value}</option>}
      {field.choices.map((choice) => (
        <option key={choice.value} value={choice.value}>
          {choice.label}
        </option>
      ))}
    </select>
  );
}

function Switch({ field, value, onChange, attributes }: ControlProps): JSX.Element {
  const state = value || field.preset || (field.required ? "false" : "Not set");
  const on = state === "true";
  return (
    <div class="switch-row">
      <button
        {...attributes}
        type="button"
        role="switch"
        class="switch"
        aria-checked={on}
        onClick={() => onChange(String(!on))}
      />
      <span>{state}</span>
    </div>
  );
}

function Checkboxes({ field, value, onChange, attributes }: ControlProps): JSX.Element {
  const current = field.argument.decode(value || (field.preset ?? "[]"));
  const chosen = new Set(Array.isArray(current) ? current.map(asText) : []);
  function toggle(member: string): void {
    if (!chosen.delete(member)) chosen.add(member);
    onChange(JSON.stringify(field.choices.filter(({ value }) => chosen.has(value)).map(({ member }) => member)));
  }
  return (
    <fieldset class="chips" id={attributes.id} aria-label={field.label}>
      {field.choices.map((choice) => (
        <Chip
          key={choice.value}
          label={choice.label}
          checked={chosen.has(choice.value)}
          onToggle={() => toggle(choice.value)}
        />
      ))}
    </fieldset>
  );
}
