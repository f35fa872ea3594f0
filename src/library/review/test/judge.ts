// Puts one case to a server, as its caller's host would.

import { Caller, type LocalCaller } from "../../../framework/access/caller.js";
import { MCPError } from "../../../framework/protocol/errors.js";
import type { PromptMessage } from "../../../framework/protocol/types.js";
import { normalName } from "../../../framework/sources/entry.js";
import type { View } from "../../../framework/sources/view.js";
import { messageOf } from "../../../framework/support/errors.js";
import { refuseUnknownKeys } from "../../../framework/support/keys.js";
import { ensured } from "../../../framework/support/maps.js";
import { finishesWithin } from "../../../framework/support/timers.js";
import { connect, type TestClient } from "../../../framework/testing/index.js";
import type { MCPServer } from "../../../index.js";
import { plainTranscript } from "../messages.js";
import { diffLines, marked } from "../patch.js";
import type { Case } from "./cases.js";
import { makeSnapshot } from "./snapshots.js";

export interface CaseFailure {
  message: string;
  /** From what was expected to what came, or just the latter. */
  patch?: string[];
}

interface CaseResult {
  failures: CaseFailure[];
  /** Set if the case has a snapshot, and the prompt gave a text. */
  snapshot?: string;
}

/** One caller's connection. */
interface CallerSession {
  client: TestClient;
  view: View;
  listed?: Promise<Set<string>>;
}

const PATIENCE_SECONDS = 10;

export class Judge {
  readonly #server: MCPServer;
  readonly #unserved: Set<string>;
  readonly #sessions = new Map<string | undefined, CallerSession>();

  /** `unserved` has the paths of the files that the library passes over. */
  constructor(server: MCPServer, unserved: readonly string[]) {
    this.#server = server;
    this.#unserved = new Set(unserved.flatMap((path) => normalName(path).split(/[/.]/)));
  }

  async judge(testCase: Case): Promise<CaseResult> {
    const verdict = this.#verdictOn(testCase).catch((error) => failed(messageOf(error)));
    const isInTime = await finishesWithin(PATIENCE_SECONDS * 1000, verdict);
    return isInTime ? verdict : failed(`no answer came in ${PATIENCE_SECONDS} s`);
  }

  async #verdictOn(testCase: Case): Promise<CaseResult> {
    const { prompt, args, hidden, error } = testCase;
    const session = this.#sessionFor(testCase.as);
    const fields = session.view.find("prompt", prompt)?.item.input.fields.map(({ name }) => name);
    // A server drops arguments that it does not know, so a mistyped one would test the wrong text.
    if (fields) refuseUnknownKeys(args, fields, {}, "argument");
    const answer = await session.client.getPrompt(prompt, args).then(({ messages }) => messages, refusalIn);

    if (hidden) return this.#verdictOnHidden(prompt, session, answer);
    if (!(answer instanceof MCPError)) {
      return error === undefined
        ? verdictOnText(testCase, answer)
        : failed("expected an error", plainTranscript(answer));
    }
    // Any get of a mistyped name fails, so only a case that names that error passes by it.
    if (error !== undefined && answer.message.includes(error) && (fields || error)) return { failures: [] };
    if (error) return failed(`expected an error with ${JSON.stringify(error)}, and got: ${answer.message}`);
    const isHidden = session.view.holdersOf("prompt", prompt).length === 0 && this.#exists(prompt);
    return failed(isHidden ? `'${prompt}' is hidden from this caller; 'as' says who calls` : answer.message);
  }

  async #verdictOnHidden(
    name: string,
    session: CallerSession,
    answer: PromptMessage[] | MCPError,
  ): Promise<CaseResult> {
    if (!(answer instanceof MCPError) || (await isOffered(name, session))) {
      return failed("expected it to be hidden, but this caller can see it");
    }
    if (this.#exists(name) || this.#unserved.has(normalName(name).split(".").at(-1) as string)) return { failures: [] };
    return failed(`nobody has a prompt '${name}'. If that is the point, write 'error: Unknown prompt'`);
  }

  #exists(name: string): boolean {
    return this.#server.internals.registry.everything().holdersOf("prompt", name).length > 0;
  }

  #sessionFor(as: LocalCaller | undefined): CallerSession {
    return ensured(this.#sessions, JSON.stringify(as), () => ({
      client: connect(this.#server, { as }),
      view: this.#server.internals.registry.viewFor(as && Caller.local(as)),
    }));
  }
}

/** A get also fails for want of an argument, or because the prompt is only for the model. Neither hides it. */
async function isOffered(name: string, session: CallerSession): Promise<boolean> {
  const { client, view } = session;
  for (const entry of view.holdersOf("prompt", name)) {
    session.listed ??= client.listPrompts().then(({ prompts }) => new Set(prompts.map((listed) => listed.name)));
    if (!entry.item.isForUsers || (await session.listed).has(view.nameOf("prompt", entry) ?? name)) return true;
  }
  return false;
}

function verdictOnText(testCase: Case, messages: PromptMessage[]): CaseResult {
  const { contains = [], lacks = [], matches = [], equals, snapshot } = testCase;
  const text = plainTranscript(messages);
  const failures: CaseFailure[] = [
    ...contains.filter((part) => !text.includes(part)).map((part) => `to contain ${JSON.stringify(part)}`),
    ...lacks.filter((part) => text.includes(part)).map((part) => `to lack ${JSON.stringify(part)}`),
    ...matches.filter((pattern) => !pattern.test(text)).map(({ source }) => `to match /${source}/`),
  ].map((wish, index, all) => ({
    message: `expected the text ${wish}`,
    patch: index === all.length - 1 ? marked(" ", text) : undefined,
  }));
  // YAML's `|` adds a line end that nobody sees.
  const patch = equals === undefined ? [] : diffLines(equals.trimEnd(), text.trimEnd());
  if (patch.length > 0) failures.push({ message: "the text differs from 'equals' (- expected, + given)", patch });
  return { failures, snapshot: snapshot ? makeSnapshot(messages) : undefined };
}

function refusalIn(error: unknown): MCPError {
  if (error instanceof MCPError) return error;
  throw error;
}

function failed(message: string, text?: string): CaseResult {
  return { failures: [{ message, patch: text === undefined ? undefined : marked(" ", text) }] };
}
