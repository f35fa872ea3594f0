// The questions that a handler can ask: what each needs of the client, and what counts as an answer.

import type { ElicitResult, SamplingRequest, ThroughJson } from "../../definitions/context.js";
import { ErrorCode, MCPError } from "../../protocol/errors.js";
import { isObject, objectParam } from "../../protocol/guards.js";
import type { ClientCapabilities, InputRequest, JsonObject, Root, SamplingResult } from "../../protocol/types.js";
import { isStandardSchema } from "../../schema/checker.js";
import { Faults } from "../../schema/faults.js";
import { formOf } from "../../schema/form.js";
import { Input } from "../../schema/input.js";
import { shortHash } from "../../support/hashes.js";
import type { MaybePromise } from "../../support/maybe-promise.js";
import type { Client } from "../client.js";
import type { Round } from "./round.js";

/** A prompt or resource that a handler has asked for, and those that led to it. */
export type Composition = readonly { name: string; params: JsonObject }[];

export type ElicitRequest = { message: string } & ({ schema: object } | { url: string });

/** It brought the capabilities under `sampling`, and forms with lists. */
const NEWER_QUESTIONS = "2025-11-25";
const ACTIONS: readonly unknown[] = ["accept", "decline", "cancel"];

/** A client that names no mode means forms, the only mode of older revisions. */
export function showsForms({ capabilities: { elicitation } }: Client): boolean {
  return isObject(elicitation) && (!!elicitation.form || !elicitation.url);
}

export class Questions {
  readonly #client: Client;
  readonly #round: Round;
  readonly #composition: Composition;
  readonly #keyPrefix: string;

  constructor(client: Client, round: Round, composition: Composition) {
    this.#client = client;
    this.#round = round;
    this.#composition = composition;
    // Composed prompts may use the same key, and one's "yes" must not answer another's question.
    this.#keyPrefix = composition.length > 0 ? `${shortHash(JSON.stringify(composition)).toString(36)}/` : "";
  }

  async elicit(key: string, request: ElicitRequest): Promise<ElicitResult<unknown>> {
    if (typeof request?.message !== "string" || !("url" in request || "schema" in request)) {
      throw new TypeError("ctx.elicit() takes a key, and then { message, schema } or { message, url }");
    }
    const { message } = request;
    if ("url" in request) {
      if (!this.#client.capabilities.elicitation?.url) throw lacks({ elicitation: { url: {} } }, "open a URL");
      const { action } = await this.#elicit(key, { mode: "url", message, url: new URL(request.url).href });
      return { action } as ElicitResult<undefined>;
    }

    const { schema } = request;
    const input = new Input({ schema });
    const answer = await this.form(key, message, this.#formOf(schema, input));
    if (answer.action !== "accept") return answer;
    const content = await input.decode(answer.content);
    if (content instanceof Faults) throw content.toError(`The answer to '${key}'`);
    return { action: "accept", content };
  }

  /** Shows a form, and leaves its content unchecked. */
  form(key: string, message: string, requestedSchema: object): Promise<ElicitResult<JsonObject>> {
    if (showsForms(this.#client)) return this.#elicit(key, { message, requestedSchema });
    throw lacks({ elicitation: { form: {} } }, "show a form");
  }

  async sample(key: string, params: SamplingRequest): Promise<SamplingResult> {
    if (!Array.isArray(params?.messages))
      throw new TypeError("ctx.sample() takes a key, and then { messages, maxTokens }");
    const { sampling } = this.#client.capabilities;
    if (!sampling) throw lacks({ sampling: {} }, "ask its model");
    const usesTools = params.tools !== undefined || params.toolChoice !== undefined;
    if (usesTools && !sampling.tools) throw lacks({ sampling: { tools: {} } }, "give its model tools");
    if ((params.includeContext ?? "none") !== "none" && !sampling.context && this.#isAtLeast(NEWER_QUESTIONS)) {
      throw lacks({ sampling: { context: {} } }, "give its model context");
    }
    const isSample = ({ content, role }: JsonObject): boolean => !!content && typeof content === "object" && !!role;
    return (await this.#ask(key, { method: "sampling/createMessage", params }, isSample)) as unknown as SamplingResult;
  }

  async listRoots(key: string): Promise<Root[]> {
    if (!this.#client.capabilities.roots) throw lacks({ roots: {} }, "list its roots");
    const isRootList = ({ roots }: JsonObject): boolean =>
      Array.isArray(roots) && roots.every((root) => typeof root?.uri === "string");
    return (await this.#ask(key, { method: "roots/list", params: {} }, isRootList)).roots as Root[];
  }

  remember<T>(kind: "memos" | "effects", key: string, compute: () => MaybePromise<T>): Promise<ThroughJson<T>> {
    return this.#round.remember(kind, this.#keyPrefix + key, compute) as Promise<ThroughJson<T>>;
  }

  onCommit(act: () => unknown): void {
    this.#round.activity.commits.push({ act, composition: this.#composition });
  }

  /** Plain JSON Schema is sent as it was written, unless the client's revision is too old for all that it may hold. */
  #formOf(schema: object, { fields }: Input): object {
    const isSentAsWritten = !isStandardSchema(schema) && this.#isAtLeast(NEWER_QUESTIONS);
    return isSentAsWritten ? schema : formOf(fields, this.#client.version);
  }

  #isAtLeast(revision: string): boolean {
    return (this.#client.version ?? revision) >= revision;
  }

  async #elicit(key: string, params: JsonObject): Promise<ElicitResult<JsonObject>> {
    const hasAction = ({ action }: JsonObject): boolean => ACTIONS.includes(action);
    const { action, content } = await this.#ask(key, { method: "elicitation/create", params }, hasAction);
    return action === "accept" ? { action, content: objectParam(content, "content") } : { action: action as "cancel" };
  }

  async #ask(key: string, request: InputRequest, isAnswer: (answer: JsonObject) => boolean): Promise<JsonObject> {
    const answer = await this.#round.ask(this.#keyPrefix + key, request);
    if (answer instanceof MCPError) throw answer;
    if (isObject(answer) && isAnswer(answer)) return structuredClone(answer);
    throw new MCPError(`The answer to '${key}' is not a result of ${request.method}.`);
  }
}

function lacks(requiredCapabilities: ClientCapabilities, ability: string): MCPError {
  const message = `This call needs a client that can ${ability} (the capability '${Object.keys(requiredCapabilities)}').`;
  return new MCPError(ErrorCode.MissingClientCapability, message, { requiredCapabilities });
}
