// Another server as a source. Its items are published as a library's are, and their handlers forward to it.

import { ruleOf } from "../access/rule.js";
import type { ListKind } from "../cluster/bus.js";
import { CallContext } from "../core/call-context.js";
import type { Notifier } from "../core/notifier.js";
import type { Settings } from "../core/settings.js";
import type { Subscription, Subscriptions } from "../core/subscriptions.js";
import type { Context } from "../definitions/context.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { CompleteResult, JsonObject, LooseObject } from "../protocol/types.js";
import { type Concern, listChange } from "../sources/changes.js";
import { CODE_KINDS, type Entry, KINDS } from "../sources/entry.js";
import type { Source } from "../sources/library.js";
import type { Registry } from "../sources/registry.js";
import { messageOf } from "../support/errors.js";
import { shorten } from "../support/text.js";
import { finishesWithin } from "../support/timers.js";
import type { ForwardedRequest, UpstreamConnection } from "./connection.js";
import type { Forwarder } from "./items.js";
import { Link } from "./link.js";
import { checkMount, type MountCommand, type MountOptions, type MountTarget } from "./options.js";
import { relay } from "./relay.js";
import { isRateLimit, loadSdk, type Sdk } from "./sdk.js";
import { type Listings, Selection } from "./selection.js";

/** What a mount uses of the server that it is in. */
interface Home {
  readonly registry: Registry;
  readonly settings: Settings;
  readonly singletons: { own(name: string, dispose: () => unknown): void };
  whenServing(setUp: (parts: Listeners) => void): void;
}

interface Listeners {
  readonly notifier: Notifier;
  readonly subscriptions: Subscriptions;
}

const FIRST_WAIT_MS = 10_000;
const MOST_FOLLOWED = 1000;
const MOST_WARNINGS = 1000;

/** These speak of the request that this server sent, so they would mislead its caller. */
const OWN_FAULTS: readonly number[] = [
  ErrorCode.ParseError,
  ErrorCode.InvalidRequest,
  ErrorCode.MethodNotFound,
  ErrorCode.HeaderMismatch,
  ErrorCode.UnsupportedProtocolVersion,
];

/** Resolves once the other server's items are served, or it has proved to be down or slow. */
export async function mount(home: Home, target: MountTarget, options: MountOptions): Promise<void> {
  const checked = checkMount(target, options);
  const { link } = new Mount(home, await loadSdk(), checked, { ...options });
  home.singletons.own("mount", () => link.close());
  await finishesWithin(FIRST_WAIT_MS, link.refresh());
}

class Mount implements Forwarder {
  readonly link: Link;
  readonly #home: Home;
  readonly #sdk: Sdk;
  readonly #options: MountOptions;
  /** For the log. A URL's path or a command's arguments may hold a secret. */
  readonly #address: string;
  readonly #selection: Selection;
  readonly #warnings = new Set<string>();
  #source: Source;
  #listeners: Listeners | undefined;
  #isDown = false;

  constructor(home: Home, sdk: Sdk, target: URL | MountCommand, options: MountOptions) {
    const { prefix = "mount", roles, permissions } = options;
    this.#home = home;
    this.#sdk = sdk;
    this.#options = options;
    this.#address = target instanceof URL ? target.origin : target.command;
    this.#selection = new Selection(options, this, (message) => this.#warnOnce(message));
    this.link = new Link(
      { sdk, target, options, settings: home.settings },
      {
        followed: () => this.#followed(),
        listed: (listings, changed, serverName) => this.#serve(listings, changed, serverName),
        resourceUpdated: (uri) => this.#tellOfUpdate(uri),
        failed: (error, isDown) => this.#logFailure(error, isDown),
      },
    );

    // At once, so that mounts get names in the program's order, and not in that of their first answers.
    this.#source = { name: prefix, rules: [{ roles, permissions }], prompts: [], bundles: [] };
    home.registry.mount(this, this.#source);
    home.whenServing((listeners) => {
      this.#listeners = listeners;
      listeners.subscriptions.onFollow.push((subscription) => {
        for (const uri of this.#ownUris(subscription)) this.link.follow(uri);
      });
    });
  }

  request(request: ForwardedRequest, ctx: Context): Promise<LooseObject> {
    const call = CallContext.callOf(ctx);
    const send = (retry: JsonObject | undefined): Promise<LooseObject> =>
      this.#use(ctx, (connection) => connection.send({ ...request, params: { ...request.params, ...retry } }, call));
    return relay({ send, abandon: (requestState) => this.link.connection?.abandon(requestState) }, ctx);
  }

  complete(params: JsonObject, ctx: Context): Promise<CompleteResult> {
    return this.#use(ctx, async ({ client }) => {
      if (!client.getServerCapabilities()?.completions) return { completion: { values: [], total: 0, hasMore: false } };
      const { completion } = await client.complete(params as never, { signal: ctx.signal });
      return { completion } as CompleteResult;
    });
  }

  async #use<T>(ctx: Context, use: (connection: UpstreamConnection) => Promise<T>): Promise<T> {
    const { connection } = this.link;
    if (!connection) throw this.#unavailable();
    try {
      return await use(connection);
    } catch (error) {
      throw ctx.signal.aborted ? error : this.#explain(error);
    }
  }

  /** What is no `MCPError` is logged and masked, like a handler's own fault. */
  #explain(error: unknown): unknown {
    const sdk = this.#sdk;
    if (error instanceof MCPError) return error;
    if (error instanceof sdk.ProtocolError) {
      // It is the mount that lacks them, whatever the caller has.
      const lacking = Object.keys((error.data as LooseObject | undefined)?.requiredCapabilities?.extensions ?? {});
      if (lacking.length > 0) {
        const needs = `The server '${this.#source.name}' needs ${shorten(lacking.join(", "))} for this`;
        return new MCPError(`${needs}, and a mount passes on no extension. Connect to that server itself.`);
      }
      return OWN_FAULTS.includes(error.code) ? error : new MCPError(error.code, error.message, error.data);
    }
    if (error instanceof sdk.SdkError && error.code === sdk.SdkErrorCode.InvalidResult) return error;
    if (isRateLimit(sdk, error)) {
      return new MCPError(ErrorCode.RateLimited, `The server '${this.#source.name}' is busy. Try again shortly.`);
    }
    this.#warnOnce(`a request failed: ${shorten(messageOf(error))}`);
    this.link.noteTrouble();
    return this.#unavailable();
  }

  #unavailable(): MCPError {
    const message = `This comes from the server '${this.#source.name}', which is not answering. Try again shortly.`;
    return new MCPError(ErrorCode.Unavailable, message);
  }

  #serve(listings: Partial<Listings>, changed: readonly ListKind[], serverName: string | undefined): void {
    const { registry, settings } = this.#home;
    if (this.#isDown) settings.logger.info({ mount: this.#address }, "A mounted server is back");
    this.#isDown = false;

    const items = this.#selection.update(listings);
    if (items) {
      this.#source = { ...this.#source, name: this.#options.prefix ?? shorten(serverName ?? "mount"), items };
      registry.mount(this, this.#source);
      this.#warnOfTakenNames();
    }
    const rule = ruleOf(this.#options);
    const lists = changed.map((list) => listChange(list, rule, registry.allows));
    this.#listeners?.notifier.announce({ lists, resources: [] });
  }

  #warnOfTakenNames(): void {
    const view = this.#home.registry.everything();
    for (const kind of CODE_KINDS) {
      for (const { key } of this.#source.items?.[kind] ?? []) {
        if (this.#owns(view.find(kind, key))) continue;
        this.#warnOnce(`the ${KINDS[kind].noun} '${shorten(key)}' is left out, since something else has that name`);
      }
    }
  }

  #owns(entry: Entry | undefined): boolean {
    return entry?.published?.source === this.#source;
  }

  #ownUris({ uris = new Set(), caller }: Subscription): string[] {
    if (uris.size === 0) return [];
    const view = this.#home.registry.viewFor(caller);
    return [...uris].filter((uri) => this.#owns(view.locate(uri)?.entry));
  }

  #followed(): Set<string> {
    const uris = [...(this.#listeners?.subscriptions ?? [])].flatMap((each) => this.#ownUris(each));
    return new Set([...new Set(uris)].slice(0, MOST_FOLLOWED));
  }

  #tellOfUpdate(uri: string): void {
    const { registry } = this.#home;
    const concerns: Concern = (caller) => this.#owns(registry.viewFor(caller).locate(uri)?.entry);
    this.#listeners?.notifier.announce({ lists: [], resources: [{ uri, concerns }] });
  }

  #logFailure(error: unknown, isDown: boolean): void {
    if (!isDown) this.#warnOnce(`it refused to list or to notify: ${shorten(messageOf(error))}`);
    if (!isDown || this.#isDown) return;
    this.#isDown = true;
    const message = `The mounted server ${this.#address} cannot be reached, and will be tried again: ${shorten(messageOf(error))}`;
    this.#home.settings.logger.warn({ mount: this.#address }, message);
  }

  #warnOnce(message: string): void {
    if (this.#warnings.has(message) || this.#warnings.size >= MOST_WARNINGS) return;
    this.#warnings.add(message);
    this.#home.settings.logger.warn({ mount: this.#address }, `In the mounted server ${this.#address}, ${message}`);
  }
}
