import type { AuthInfo } from "../access/caller.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import type { Lifespan } from "./lifespan.js";
import type { Token } from "./token.js";

export type Lifetime = "singleton" | "request" | "transient";

/** What a factory may use. */
export interface ServiceScope {
  resolve<T>(token: Token<T>): Promise<T>;
  /** The caller. A singleton outlives every caller, so for its factory this throws. */
  readonly auth: AuthInfo | undefined;
}

export type Factory<T> = (scope: ServiceScope) => MaybePromise<T>;

export interface ProvideOptions<T> {
  /** Default: `"singleton"`. */
  lifetime?: Lifetime;
  /** Default: the instance's `Symbol.asyncDispose` or `Symbol.dispose`. */
  dispose?(instance: T): unknown;
}

/** The request that a service is resolved for. */
export interface RequestScope {
  readonly lifespan: Lifespan;
  readonly auth: AuthInfo | undefined;
  /** The value of a built-in token. */
  builtIn(token: Token<unknown>): unknown;
}

/** A request, or else the singleton that is being built. */
type ServiceOwner = RequestScope | Provider;

interface Provider extends ProvideOptions<unknown> {
  readonly token: Token<unknown>;
  readonly factory: Factory<unknown>;
  /** What its factory has been seen to resolve. */
  readonly needs: Set<Provider>;
}

const LIFETIMES: readonly Lifetime[] = ["singleton", "request", "transient"];

export class Container {
  readonly #providers = new Map<Token<unknown>, Provider>();
  readonly #singletons: Lifespan;
  readonly #builtIns: readonly Token<unknown>[];

  constructor(singletons: Lifespan, builtIns: readonly Token<unknown>[]) {
    this.#singletons = singletons;
    this.#builtIns = builtIns;
  }

  provide<T>(token: Token<T>, factory: Factory<T>, options: ProvideOptions<T>): void {
    if (this.#providers.has(token) || this.#builtIns.includes(token)) {
      throw new Error(`The service '${token.name}' is already provided`);
    }
    this.#providers.set(token, providerOf(token, factory, options));
  }

  /** Gives the function that undoes it. */
  override<T>(token: Token<T>, factory: Factory<T>, options: ProvideOptions<T>): () => void {
    const original = this.#providers.get(token);
    if (!original) throw new Error(`Nothing provides the service '${token.name}', so there is none to override`);
    this.#swap(providerOf(token, factory, { lifetime: original.lifetime, ...options }));
    return () => this.#swap(original);
  }

  /** A singleton that was made with the old service is made again on its next use. */
  #swap(provider: Provider): void {
    const old = this.#providers.get(provider.token) as Provider;
    for (const each of this.#providers.values()) {
      if (pathBetween(each, old, new Set())) this.#singletons.instances.delete(each.token);
    }
    this.#providers.set(provider.token, provider);
  }

  resolve<T>(token: Token<T>, request: RequestScope): Promise<T> {
    return this.#resolve(token, request, undefined) as Promise<T>;
  }

  async #resolve(token: Token<unknown>, owner: ServiceOwner, dependent: Provider | undefined): Promise<unknown> {
    if (this.#builtIns.includes(token)) return requestOf(owner, token.name).builtIn(token);
    const provider = this.#providers.get(token);
    if (!provider) {
      const neededBy = dependent ? `, which '${dependent.token.name}' needs` : "";
      throw new Error(`Nothing provides the service '${token.name}'${neededBy}. Call server.provide() with its token`);
    }
    if (dependent) link(dependent, provider);

    switch (provider.lifetime) {
      case "transient":
        return this.#create(provider, owner);
      case "request":
        return this.#share(provider, requestOf(owner, token.name));
      default:
        return this.#share(provider, provider);
    }
  }

  #share(provider: Provider, owner: ServiceOwner): Promise<unknown> {
    const { instances } = this.#lifespanOf(owner);
    let instance = instances.get(provider.token);
    if (!instance) {
      instance = this.#create(provider, owner);
      instances.set(provider.token, instance);
      // A factory that failed gets another try.
      instance.catch(() => instances.delete(provider.token));
    }
    return instance;
  }

  async #create(provider: Provider, owner: ServiceOwner): Promise<unknown> {
    const instance = await provider.factory(new FactoryScope(owner, (token) => this.#resolve(token, owner, provider)));
    const disposable = instance as Partial<AsyncDisposable & Disposable> | undefined;
    const ownDispose = disposable?.[Symbol.asyncDispose] ?? disposable?.[Symbol.dispose];
    const dispose = provider.dispose?.bind(undefined, instance) ?? ownDispose?.bind(instance);
    if (dispose) this.#lifespanOf(owner).own(provider.token.name, dispose);
    return instance;
  }

  #lifespanOf(owner: ServiceOwner): Lifespan {
    return "factory" in owner ? this.#singletons : owner.lifespan;
  }
}

function providerOf<T>(token: Token<T>, factory: Factory<T>, options: ProvideOptions<T>): Provider {
  refuseUnknownKeys(options, ["lifetime", "dispose"]);
  const { lifetime = "singleton", dispose } = options;
  if (!LIFETIMES.includes(lifetime)) throw new TypeError(`A lifetime must be one of: ${LIFETIMES.join(", ")}`);
  return { token, factory, lifetime, dispose, needs: new Set() };
}

class FactoryScope implements ServiceScope {
  readonly #owner: ServiceOwner;
  readonly resolve: ServiceScope["resolve"];

  constructor(owner: ServiceOwner, resolve: (token: Token<unknown>) => Promise<unknown>) {
    this.#owner = owner;
    this.resolve = resolve as ServiceScope["resolve"];
  }

  get auth(): AuthInfo | undefined {
    return requestOf(this.#owner, "auth").auth;
  }
}

function requestOf(owner: ServiceOwner, wanted: string): RequestScope {
  if (!("factory" in owner)) return owner;
  throw new Error(
    `The singleton '${owner.token.name}' cannot use '${wanted}', which belongs to one request. Give it the lifetime "request"`,
  );
}

/** Keeping the graph, and not a stack, also finds a cycle that two requests enter from opposite ends. */
function link(dependent: Provider, needed: Provider): void {
  if (dependent.needs.has(needed)) return;
  const cycle = pathBetween(needed, dependent, new Set());
  if (cycle)
    throw new Error(`Services form a cycle: ${[dependent, ...cycle].map(({ token }) => token.name).join(" -> ")}`);
  dependent.needs.add(needed);
}

function pathBetween(from: Provider, to: Provider, visited: Set<Provider>): Provider[] | undefined {
  if (from === to) return [to];
  visited.add(from);
  for (const next of from.needs) {
    const rest = visited.has(next) ? undefined : pathBetween(next, to, visited);
    if (rest) return [from, ...rest];
  }
  return undefined;
}
