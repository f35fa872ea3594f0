import { RULE_KEYS } from "../../access/rule.js";
import type { Context } from "../../definitions/context.js";
import { buildPrompt, type PromptItem, type PromptOutput } from "../../definitions/prompt.js";
import { isObject } from "../../protocol/guards.js";
import type { Icon, JsonObject, LooseObject, PromptListing } from "../../protocol/types.js";
import type { Token } from "../../services/token.js";
import type { MaybePromise } from "../../support/maybe-promise.js";
import { PromptArgument } from "./argument.js";
import type { ArgumentsFor, Slots, TokensFor, Without } from "./signature.js";

export type PromptHandler<Params extends unknown[]> = (...params: Params) => MaybePromise<PromptOutput>;

interface PromptParts {
  title?: string;
  description?: string;
  args?: readonly PromptArgument[];
  injected?: readonly Token<unknown>[];
  icons?: readonly Icon[];
  meta?: JsonObject;
  roles?: readonly string[];
  permissions?: readonly string[];
}

/**
 * A prompt, built step by step. Each `with…` changes this prompt, also where it is already being served.
 *
 * @example
 * const prompt = new Prompt("analyze", (lang: string) => `Analyze this ${lang} code`).withArgs(["lang"]);
 * server.addPrompt(prompt.withRoles(["engineer"]));
 */
export class Prompt<Params extends unknown[] = never, Open extends unknown[] = Slots<Params>> {
  readonly name: string;
  readonly #handler: PromptHandler<never> | undefined;
  readonly #watchers: (() => void)[] = [];
  #parts: PromptParts = {};

  constructor(name: string, handler: PromptHandler<Params>) {
    this.name = name;
    this.#handler = handler;
  }

  /** Reads the wire form, which has no handler and no access rules. Give a handler to make it fit to serve. */
  static fromJSON(json: PromptListing | string, handler?: PromptHandler<never[]>): Prompt<(string | undefined)[]> {
    const listing: PromptListing = typeof json === "string" ? JSON.parse(json) : json;
    if (!isObject(listing) || typeof listing.name !== "string") throw new TypeError("A prompt's JSON must have a name");
    if (RULE_KEYS.some((key) => key in listing)) {
      throw new TypeError(`Prompt '${listing.name}': its JSON holds no rules. Use withRoles() or withPermissions()`);
    }
    const { name, title, description, icons, _meta: meta } = listing;
    const args = listing.arguments?.map(
      (arg) => new PromptArgument(arg.name, !!arg.required, arg.description, arg.title),
    );
    const prompt = new Prompt(name, handler as PromptHandler<(string | undefined)[]>);
    return prompt.#change({ title, description, args: args ?? [], icons, meta });
  }

  get title(): string | undefined {
    return this.#parts.title;
  }

  get description(): string | undefined {
    return this.#parts.description;
  }

  /** Until `withArgs` names them, they are `arg0`, `arg1`, … */
  get args(): readonly PromptArgument[] {
    const length = (this.#handler?.length ?? 0) - this.injected.length;
    return this.#parts.args ?? Array.from({ length }, (_, index) => PromptArgument.required(`arg${index}`));
  }

  get injected(): readonly Token<unknown>[] {
    return this.#parts.injected ?? [];
  }

  get icons(): readonly Icon[] | undefined {
    return this.#parts.icons;
  }

  get meta(): JsonObject | undefined {
    return this.#parts.meta;
  }

  get roles(): readonly string[] | undefined {
    return this.#parts.roles;
  }

  get permissions(): readonly string[] | undefined {
    return this.#parts.permissions;
  }

  withTitle(title: string): this {
    return this.#change({ title });
  }

  withDescription(description: string): this {
    return this.#change({ description });
  }

  /** The n-th argument is the handler's n-th parameter. */
  withArgs(args: Readonly<ArgumentsFor<Open>>): this {
    if (!Array.isArray(args)) throw new TypeError(`Prompt '${this.name}': withArgs() takes a list`);
    const listed = args as readonly (string | PromptArgument)[];
    return this.#change({ args: listed.map((arg) => (typeof arg === "string" ? PromptArgument.required(arg) : arg)) });
  }

  /** Services, `Context` or `Meta` for the parameters after the arguments. Clients do not see them. */
  withInjected<Tokens extends TokensFor<Open> & unknown[]>(...tokens: Tokens): Prompt<Params, Without<Open, Tokens>> {
    return this.#change({ injected: tokens as Token<unknown>[] }) as unknown as Prompt<Params, Without<Open, Tokens>>;
  }

  withIcons(icons: Iterable<Icon>): this {
    return this.#change({ icons: [...icons] });
  }

  withMeta(meta: JsonObject): this {
    return this.#change({ meta });
  }

  withRoles(roles: readonly string[] | ReadonlySet<string>): this {
    return this.#change({ roles: copyOfNames(roles) });
  }

  withPermissions(permissions: readonly string[] | ReadonlySet<string>): this {
    return this.#change({ permissions: copyOfNames(permissions) });
  }

  /** A copy that no server has, and that changes by itself. */
  clone(name: string = this.name): Prompt<Params, Open> {
    const { icons, meta } = structuredClone({ icons: this.icons, meta: this.meta });
    return new Prompt<Params, Open>(name, this.#handler as PromptHandler<Params>).#change({
      ...this.#parts,
      icons,
      meta,
    });
  }

  /** What `prompts/list` shows: no handler and no access rules. */
  toJSON(): PromptListing {
    return JSON.parse(JSON.stringify(this.build().listing));
  }

  /** @internal What `console.log` shows, since the fields are getters. */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return { name: this.name, ...this.#parts };
  }

  /** @internal The same item that `server.prompt()` registers. */
  build(): PromptItem {
    const { name, title, description, args, injected, icons, meta: _meta, roles, permissions, mismatch } = this;
    const handler = this.#handler as PromptHandler<unknown[]>;
    const callHandler = (values: LooseObject, ctx: Context): MaybePromise<PromptOutput> => {
      if (mismatch) throw new TypeError(mismatch);
      const listed = args.map((arg) => values[arg.name]);
      if (injected.length === 0) return handler(...listed);
      return Promise.all(injected.map(ctx.resolve)).then((services) => handler(...listed, ...services));
    };
    return buildPrompt({ name, title, description, args, icons, _meta, roles, permissions }, callHandler);
  }

  /** @internal Why it cannot be served as it stands. The middle of a chain of `with…` calls often has a reason. */
  get mismatch(): string | undefined {
    if (typeof this.#handler !== "function") return `Prompt '${this.name}' has no handler`;
    const given = this.args.length + this.injected.length;
    if (this.#handler.length <= given) return undefined;
    return `Prompt '${this.name}': its handler takes ${this.#handler.length} parameters, but withArgs and withInjected give it ${given}`;
  }

  /** @internal */
  watch(watcher: () => void): void {
    this.#watchers.push(watcher);
  }

  #change(parts: PromptParts): this {
    this.#parts = { ...this.#parts, ...parts };
    for (const watcher of this.#watchers) watcher();
    return this;
  }
}

/** A lone string must not be spread into letters: it is left for the rule check to refuse. */
function copyOfNames(names: readonly string[] | ReadonlySet<string>): readonly string[] {
  return typeof names === "string" ? names : [...names];
}
