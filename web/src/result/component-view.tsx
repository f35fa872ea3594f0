import type { JSX } from "preact";
import type { ComponentText } from "../../../src/apps/catalogue/contract.js";
import { Note } from "../ui/note.js";
import { Markdown } from "./markdown.js";
import { MarkedText } from "./marked-text.js";

const KINDS: Record<ComponentText["kind"], { purpose: string; settings: string }> = {
  subagent: { purpose: "A helper that the model can hand a task to.", settings: "Settings" },
  instruction: { purpose: "Text that the model is given without being asked for it.", settings: "Settings" },
  hooks: { purpose: "Commands that the host runs on your machine, by itself, at these events.", settings: "Events" },
  mcp: { purpose: "Servers that the host starts on your machine, or connects to.", settings: "Servers" },
};

/** The heading of the page has them. */
const SHOWN_ABOVE = ["name", "description"];
const DEEPEST = 5;

/** A subagent, an instruction, hooks or MCP settings. */
export function ComponentView({ component }: { component: ComponentText }): JSX.Element {
  const { kind, host, body, leftOutBy } = component;
  const settings = Object.entries(component.settings).filter(([key]) => !body || !SHOWN_ABOVE.includes(key));
  return (
    <div class="result-body alone component">
      {leftOutBy !== undefined && (
        <Note isWarning>
          <b>This reaches no host.</b> It would run by itself on people's machines, so the source <b>{leftOutBy}</b>{" "}
          needs <code>allow: [{kind}]</code> in the manifest.
        </Note>
      )}
      <p class="muted">
        {KINDS[kind].purpose} Written for {host}.
      </p>
      {settings.length > 0 && (
        <article class="card" aria-label={KINDS[kind].settings}>
          <header>
            <span class="role">{KINDS[kind].settings}</span>
          </header>
          <Value value={Object.fromEntries(settings)} depth={0} />
        </article>
      )}
      {body && (
        <article class="card" aria-label="Text">
          <header>
            <span class="role">Text</span>
          </header>
          <Markdown text={body} />
        </article>
      )}
    </div>
  );
}

function Value({ value, depth }: { value: unknown; depth: number }): JSX.Element {
  if (isPlain(value) || depth > DEEPEST) {
    return (
      <code>
        <MarkedText text={typeof value === "string" ? value : JSON.stringify(value)} />
      </code>
    );
  }
  if (Array.isArray(value)) {
    return (
      <ul class={value.every(isPlain) ? "values words" : "values"}>
        {value.map((item, index) => (
          <li key={index}>
            <Value value={item} depth={depth + 1} />
          </li>
        ))}
      </ul>
    );
  }
  return (
    <dl class="values">
      {Object.entries(value as object).map(([key, inner]) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd>
            <Value value={inner} depth={depth + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function isPlain(value: unknown): boolean {
  return typeof value !== "object" || value === null || Object.keys(value).length === 0;
}
