import type { Caller } from "../../framework/access/caller.js";
import type { Host } from "../../framework/hosts/host.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import { SYNC_LIST, SYNC_READ } from "../../framework/protocol/sync.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import type { DeliveredItems } from "../../framework/sources/view.js";
import { ensured } from "../../framework/support/maps.js";
import { type Choices, type Edition, type EditionRequest, Editions } from "./editions.js";
import { requireGit } from "./git.js";
import { MARKETPLACE_METHOD } from "./method.js";
import { RECIPES } from "./recipes.js";
import { Repositories } from "./repositories.js";

/** Who asks, and for which host. */
interface Subscriber {
  readonly host: Host;
  /** Absent on a server that has no sign-in, and for a removed key. */
  readonly caller: Caller | undefined;
  readonly isRemoved?: boolean;
  /** What their URL names. */
  readonly subscribed?: readonly string[];
}

/** Middleware for one of these may keep a text from some callers. */
const READS = ["prompts/get", "resources/read", "skills/get", SYNC_LIST, SYNC_READ];

const marketplaces = new WeakMap<ServerInternals, Marketplace>();

/** What one server has made for its subscribers. */
export class Marketplace {
  readonly repositories = new Repositories();
  readonly #server: ServerInternals;
  readonly #editions: Editions;
  #hasGit = false;

  private constructor(server: ServerInternals) {
    this.#server = server;
    this.#editions = new Editions(server.registry, this.repositories);
    server.singletons.own("marketplace", () => this.repositories.close());
  }

  static of(server: ServerInternals): Marketplace {
    return ensured(marketplaces, server, () => new Marketplace(server));
  }

  get libraryName(): string {
    return this.#server.settings.name;
  }

  /** Why no files are given out, if none are. */
  get #objection(): string | undefined {
    const { methods } = this.#server;
    const guarded = READS.find((name) => methods.hasOwnMiddleware(name));
    if (!guarded || methods.hasOwnMiddleware(MARKETPLACE_METHOD)) return undefined;
    return `Files would get past the server's middleware for '${guarded}'. It needs some for '${MARKETPLACE_METHOD}' too.`;
  }

  /** Rejects where an answer would be short of something that has not been withdrawn, as the host would remove that. */
  async editionFor(subscriber: Subscriber): Promise<Edition> {
    const { host, subscribed = [] } = subscriber;
    this.#requireWhole(subscriber);
    const plain = await this.#editions.get(this.#order(subscriber));
    const choices = readChoices(host, subscribed, plain);
    if (!choices) return plain;
    // The library may have changed during the wait.
    this.#requireWhole(subscriber);
    return this.#editions.get(this.#order(subscriber), choices);
  }

  /** Nothing, if the host can have no files. */
  async deliveredItems(subscriber: Subscriber): Promise<DeliveredItems | undefined> {
    if (!this.#server.registry.isReady || this.#objection) return undefined;
    return (await this.#editions.get(this.#order(subscriber))).delivered;
  }

  async requireGit(): Promise<void> {
    if (!this.#hasGit) await requireGit();
    this.#hasGit = true;
  }

  #order({ host, caller, isRemoved }: Subscriber): EditionRequest {
    const view = isRemoved ? undefined : this.#server.registry.viewFor(caller);
    return { name: this.libraryName, view, host, callerId: caller?.id ?? "" };
  }

  #requireWhole({ isRemoved }: Subscriber): void {
    const { registry } = this.#server;
    registry.requireReady();
    if (isRemoved) return;
    if (this.#objection) throw new MCPError(ErrorCode.Unavailable, this.#objection);
    if (!registry.isIncomplete) return;
    const message = "An error withholds a part of the library, so nothing is updated until its owner has mended that.";
    throw new MCPError(ErrorCode.Unavailable, message);
  }
}

/** What the names in a person's URL change in their edition, if anything. */
function readChoices(host: Host, subscribed: readonly string[], { plugins }: Edition): Choices | undefined {
  const { isOneExtension, keepsWithdrawn } = RECIPES.get(host.id) ?? {};
  const chosen = subscribed.filter((name) => plugins.some((each) => each.isOptional && each.source === name));
  if (isOneExtension && chosen.length > 0) return { with: chosen };
  const withdrawn = subscribed.filter((name) => !plugins.some((each) => each.name === name));
  return keepsWithdrawn && withdrawn.length > 0 ? { withdrawn } : undefined;
}
