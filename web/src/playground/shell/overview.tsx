import { CircleAlert, FilePlus2 } from "lucide-preact";
import type { JSX } from "preact";
import { Blank } from "../../ui/blank.js";
import { CopyButton } from "../../ui/copy-button.js";
import { counted } from "../../ui/counted.js";
import { MODIFIER } from "../../ui/keys.js";
import { countedKind } from "../../ui/kinds.js";
import { ProblemList } from "../../ui/problem-list.js";
import { library, problems, status } from "../state/library.js";
import { isListKind, KINDS, NOUNS, showPlace } from "../state/route.js";

const STARTERS = {
  folder:
    "---\ndescription: Explain a topic\narguments:\n  topic: { required: true }\n---\nExplain {{ topic }} simply.\n",
  module:
    'server.prompt(\n  { name: "explain", args: [{ name: "topic", required: true }] },\n  ({ topic }) => `Explain ${topic} simply.`,\n);\n',
};

const MOST_REASONS = 5;

const SHORTCUTS: [keys: string[], effect: string][] = [
  [["/"], "Search"],
  [["↑", "↓"], "Show the previous or next"],
  [["Enter"], "Go to the arguments"],
  [[MODIFIER, "Enter"], "Run again"],
];

/** What shows while nothing is selected. No handler runs until the user picks something. */
export function Overview(): JSX.Element | null {
  if (!library.value || !status.value) return null;
  const { server, items, instructions } = library.value;
  const { kind, target, loaded, restricted } = status.value;
  if (!loaded) return <Blank title="Waiting for a save">Mend the error above, and the prompts appear here.</Blank>;
  const counts = KINDS.filter((kind) => items[kind].length > 0).map((kind) =>
    isListKind(kind) ? counted(items[kind].length, NOUNS[kind]) : countedKind(items[kind].length, kind),
  );
  if (counts.length === 0 && library.value.errors.length > 0) return null;
  if (counts.length === 0 && restricted.length === 0) {
    return problems.value.length > 0 ? <NothingServed /> : <FirstPrompt kind={kind} target={target} />;
  }
  return (
    <div class="blank overview">
      <img src="/logo.svg" alt="" />
      <h1>{server?.title ?? server?.name}</h1>
      <p>
        {counts.join(", ") || "Nothing for this caller"} from <code>{target}</code>
      </p>
      {[server?.description, instructions].map((text) => text && <p key={text}>{text}</p>)}
      <dl class="card">
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={effect}>
            <dt>{effect}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function NothingServed(): JSX.Element {
  const errorsFirst = problems.value.toSorted((a, b) => a.severity.localeCompare(b.severity));
  const list = (
    <div class="card reasons">
      <ProblemList problems={errorsFirst.slice(0, MOST_REASONS)} onOpen={(problem) => showPlace(problem)} />
    </div>
  );
  return (
    <Blank icon={CircleAlert} title="Nothing is being served" action={list}>
      Mend this, and the prompts appear here at once.
    </Blank>
  );
}

function FirstPrompt({ kind, target }: { kind: "folder" | "module"; target: string }): JSX.Element {
  const starter = (
    <div class="card starter">
      <header>
        <code>{kind === "folder" ? `${target.replace(/[\\/]$/, "")}/explain.md` : target}</code>
        <CopyButton label="Copy the example" text={STARTERS[kind]} compact />
      </header>
      <pre class="exact">{STARTERS[kind]}</pre>
    </div>
  );
  return (
    <Blank icon={FilePlus2} title="No prompts yet" action={starter}>
      {kind === "folder" ? "Save this as a new file" : "Add this to the module"}, and it appears here at once.
    </Blank>
  );
}
