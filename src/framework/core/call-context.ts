import { HonoRequest } from "hono/request";
import type { AuthInfo } from "../access/caller.js";
import { allows, RULE_KEYS, ruleOf } from "../access/rule.js";
import { type ClientCapabilityChecker, type Context, Meta } from "../definitions/context.js";
import type { GetPromptResult, JsonObject, ReadResourceResult } from "../protocol/types.js";
import type { Container, RequestScope } from "../services/container.js";
import { Lifespan } from "../services/lifespan.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { Logger } from "../support/logger.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { type Composition, type ElicitRequest, Questions } from "./asking/questions.js";
import type { Round } from "./asking/round.js";
import type { Call } from "./call.js";
import { checkerOf } from "./client.js";
import type { MethodTable } from "./method-table.js";
import type { Route } from "./middleware.js";

interface ContextParts {
  readonly methods: MethodTable;
  readonly services: Container;
  readonly logger: Logger;
}

const DEEPEST_COMPOSITION = 16;
const NOT_COMPOSED: Composition = [];

/** `ctx`. Its functions are getters that bind, so handlers can destructure them and pay only for those that they use. */
export class CallContext implements Context {
  readonly #parts: ContextParts;
  readonly #call: Call;
  readonly #round: Round | undefined;
  readonly #composition: Composition;
  #req: HonoRequest | undefined;

  constructor(parts: ContextParts, call: Call, round: Round | undefined, composition: Composition = NOT_COMPOSED) {
    this.#parts = parts;
    this.#call = call;
    this.#round = round;
    this.#composition = composition;
  }

  /** For the server's own questions. There are none to ask on behalf of another handler. */
  static questionsOf(ctx: Context): Questions | undefined {
    return #composition in ctx && ctx.#composition.length === 0 ? ctx.#questions : undefined;
  }

  /** For the server's own handlers. */
  static callOf(ctx: Context): Call {
    return (ctx as CallContext).#call;
  }

  get auth(): AuthInfo | undefined {
    return this.#call.caller?.auth;
  }

  get req(): HonoRequest {
    if (!this.#req) {
      const request = this.#call.transport.toRequest(this.#call.text);
      this.#req = new HonoRequest(request, new URL(request.url).pathname, [[[undefined, {}]]] as never);
    }
    return this.#req;
  }

  get client(): ClientCapabilityChecker {
    return checkerOf(this.#call.client);
  }

  get meta(): Meta {
    return this.#call.meta;
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  get resolve(): Context["resolve"] {
    return (token) => this.#parts.services.resolve(token, this.#requestScope());
  }

  get allows(): Context["allows"] {
    return (rules) => {
      refuseUnknownKeys(rules, RULE_KEYS);
      const rule = ruleOf(rules);
      if (!allows(rule, this.#call.caller)) return false;
      this.#call.notePassed(rule);
      return true;
    };
  }

  get progress(): Context["progress"] {
    return this.#call.progress.bind(this.#call);
  }

  get log(): Context["log"] {
    return this.#call.log.bind(this.#call);
  }

  get prompt(): Context["prompt"] {
    return (name, args) => this.#compose<GetPromptResult>("prompts/get", name, { name, arguments: args });
  }

  get readResource(): Context["readResource"] {
    return (uri) => this.#compose<ReadResourceResult>("resources/read", uri, { uri });
  }

  get elicit(): Context["elicit"] {
    return ((key: string, request: ElicitRequest) =>
      awaitedLater(this.#questions.elicit(key, request))) as Context["elicit"];
  }

  get sample(): Context["sample"] {
    return (key, request) => awaitedLater(this.#questions.sample(key, request));
  }

  get listRoots(): Context["listRoots"] {
    return (key = "roots") => awaitedLater(this.#questions.listRoots(key));
  }

  get memo(): Context["memo"] {
    return (key, compute) => awaitedLater(this.#questions.remember("memos", key, compute));
  }

  get once(): Context["once"] {
    return (key, act) => awaitedLater(this.#questions.remember("effects", key, act));
  }

  get onCommit(): Context["onCommit"] {
    return (act) => this.#questions.onCommit(act);
  }

  get #questions(): Questions {
    if (!this.#round) throw new Error("Only a prompt, tool or resource can ask, memo, act once or commit");
    return new Questions(this.#call.client, this.#round, this.#composition);
  }

  #requestScope(): RequestScope {
    const call = this.#call;
    if (!call.lifespan) {
      call.lifespan = new Lifespan(this.#parts, this.auth?.accessToken);
      if (call.hasEnded) void call.lifespan.end();
    }
    return { lifespan: call.lifespan, auth: this.auth, builtIn: (token) => (token === Meta ? this.meta : this) };
  }

  /** A handler's own use of another item is resolved and run like any other, but has no middleware and no finish. */
  async #compose<T>(methodName: string, name: string, params: JsonObject): Promise<T> {
    const step = { name, params };
    const composition = [...this.#composition, step];
    if (composition.length > DEEPEST_COMPOSITION) {
      const names = new Set(composition.map((each) => each.name));
      throw new Error(`Prompts are composed more than ${DEEPEST_COMPOSITION} levels deep: ${[...names].join(", ")}`);
    }
    const call = this.#call;
    const { method } = this.#parts.methods.route(methodName) as Route;
    const ctx = new CallContext(this.#parts, call, this.#round, composition);
    const run = (): MaybePromise<unknown> => method.run(method.resolve(params, call, "handler"), params, ctx, call);
    return (await (this.#round ? this.#round.attempt(run, step) : run())) as T;
  }
}

/** A handler may be waiting at an earlier question, and a failure of this one must not end the process meanwhile. */
function awaitedLater<T>(answer: Promise<T>): Promise<T> {
  answer.catch(() => {});
  return answer;
}
