import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ErrorCode } from "../../../src/framework/protocol/errors.js";
import type { JsonSchema } from "../../../src/framework/schema/json-schema.js";
import { type Field, textArguments, typeErrors, unfilled, type Values } from "../form/fields.js";
import { type Highlight, hueOf } from "../result/highlight.js";
import { callFor, itemFields } from "./calls.js";
import { draftOf } from "./drafts.js";
import { issuesByField } from "./issues.js";
import { type Item, idOf } from "./item.js";
import { Runner } from "./runner.js";
import { standInFor, useSuggestedValues } from "./stand-ins.js";

// Joins the keys of one burst into one call.
const TYPING_PAUSE_MS = 25;
const RETRY_MS = 1000;

interface SessionOptions {
  endpoint: string;
  item: Item;
  schema: JsonSchema | undefined;
  /** Changes when the same call may give another result. */
  revision: string;
  /** Whether it runs only when told to. */
  manual: boolean;
  /** Whether a required field that is empty gets a stand-in. */
  standsIn: boolean;
}

/** One open item: its form, and the call that the form stands for. */
export interface Session extends SessionOptions {
  fields: Field[];
  values: Values;
  standIns: Values;
  errors: ReadonlyMap<string, string>;
  runner: Runner;
  /** Fields that must be filled, or mended, before there is anything to show. */
  wanted: Field[];
  /** Whether the form, the caller or the server has changed since the last run. */
  stale: boolean;
  run: () => void;
  dropStandIns: () => void;
  /** Set while a stand-in is in the result, which is then no text to copy. It asks for the values instead. */
  askForValues?: () => void;
}

/** A run that was asked for goes on while its item is closed, and is still there when it is opened again. */
const requested = new Map<string, Runner>();

export function useSession(options: SessionOptions): Session {
  const { endpoint, item, schema, revision, manual } = options;
  const runner = useMemo(() => requested.get(idOf(item)) ?? new Runner(), []);
  const fields = useMemo(() => itemFields(item, schema), [item, schema]);
  const values = draftOf(idOf(item));
  const empty = unfilled(fields, values);

  const [standingIn, setStandingIn] = useState(options.standsIn);
  const suggested = useSuggestedValues(endpoint, item, fields, standingIn && !manual);
  const standIns = new Map((standingIn ? empty : []).map((it) => [it.name, suggested?.get(it.name) ?? standInFor(it)]));
  const sent = new Map([...values, ...standIns]);
  const call = callFor(endpoint, item, fields, sent);
  const attempt = { call, revision, highlights: highlightsOf(fields, sent) };
  const identity = JSON.stringify(call);

  // Without its values a template gives another URI, which the server could only call unknown or, worse, read.
  const isTemplate = item.kind === "resourceTemplates";
  const mistyped = isTemplate ? typeErrors(fields, values) : new Map<string, string>();
  const blocking = isTemplate ? fields.filter((field) => empty.includes(field) || mistyped.has(field.name)) : [];
  const isReady = blocking.length === 0 && suggested !== undefined;

  const lastValues = useRef(JSON.stringify([...values]));
  useLayoutEffect(() => {
    const typed = lastValues.current !== JSON.stringify([...values]);
    lastValues.current = JSON.stringify([...values]);
    if (manual || !isReady) return;
    const timer = setTimeout(() => runner.start(attempt, "reuse"), typed ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [identity, revision, manual, isReady]);
  useEffect(() => () => void (requested.has(idOf(item)) || runner.stop("stopped")), []);

  const last = runner.run.value;
  const stale = last !== undefined && (last.revision !== revision || JSON.stringify(last.call) !== identity);
  useLayoutEffect(() => {
    if (stale && last.questions.length > 0) runner.stop("outdated");
  }, [stale, last]);

  useEffect(() => {
    if (manual || last?.error?.code !== ErrorCode.RateLimited) return;
    const timer = setTimeout(() => runner.start(attempt, "reuse"), last.error.data?.retryAfterMs ?? RETRY_MS);
    return () => clearTimeout(timer);
  }, [last, identity, manual]);

  const errors = new Map([...issuesByField(last), ...mistyped]);
  // A refusal that a stand-in may have caused is not the prompt's fault, nor the user's.
  const isRefused = last?.error?.code === ErrorCode.InvalidParams;
  const isSuspect = (name: string): boolean => errors.has(name) || (errors.size === 0 && isRefused);
  const suspects = fields.filter(({ name }) => standIns.has(name) && isSuspect(name));
  for (const { name } of suspects) errors.delete(name);

  const [asksForValues, setAsksForValues] = useState(false);
  for (const name of asksForValues ? standIns.keys() : []) errors.set(name, "Fill this in, and then copy.");
  function askForValues(): void {
    setAsksForValues(true);
    const [first = ""] = standIns.keys();
    document.querySelector<HTMLElement>(`[data-field="${CSS.escape(first)}"] :is(.input, input)`)?.focus();
  }

  function run(): void {
    if (!isReady || (manual && runner.isUnderWay)) return;
    if (manual) {
      requested.set(idOf(item), runner);
      runner.run.value = undefined;
    }
    void runner.start(attempt, "ask");
  }
  const dropStandIns = (): void => setStandingIn(false);
  const wanted = [...blocking, ...suspects];
  const session = { ...options, fields, values, standIns, errors, runner, wanted, stale, run, dropStandIns };
  return standIns.size > 0 ? { ...session, askForValues } : session;
}

function highlightsOf(fields: Field[], values: Values): Highlight[] {
  const given = new Map(Object.entries(textArguments(fields, values)));
  return fields.map(({ name, preset = "" }, index) => ({
    name,
    text: (given.get(name) ?? preset).trim(),
    hue: hueOf(index),
  }));
}
