import QuickLRU from "quick-lru";
import { partsOf, type Rule } from "../access/rule.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { type Entry, KINDS, type Kind, type Listed } from "../sources/entry.js";
import type { Registry } from "../sources/registry.js";
import type { Located, View } from "../sources/view.js";
import type { Logger } from "../support/logger.js";
import { sparingLogger } from "../support/sparing-logger.js";
import { didYouMean, shorten } from "../support/text.js";
import type { Call } from "./call.js";

const MOST_LISTS = 16;
const MOST_CHOICES = 10;

/**
 * A method's only way to the registry. Whatever it gives, the caller may see, and it notes on the call what that
 * depended on. To a caller without access an item does not exist, and only the log knows better.
 */
export class Resolver {
  readonly #registry: Registry;
  readonly #logger: Logger;
  readonly #lists = new QuickLRU<string, readonly Listed[]>({ maxSize: MOST_LISTS });
  #listsRevision = 0;

  constructor(registry: Registry, logger: Logger) {
    this.#registry = registry;
    this.#logger = sparingLogger(logger, 100);
  }

  /** Rises whenever anything that is served changes. */
  get revision(): number {
    return this.#registry.revision;
  }

  get isIncomplete(): boolean {
    return this.#registry.isIncomplete;
  }

  /** For an answer that depends on all that the caller sees. */
  viewOf(call: Call): View {
    call.dependsOnView = true;
    return this.#view(call);
  }

  list<K extends Kind>(kind: K, call: Call): readonly Listed<K>[] {
    return this.listIn(this.viewOf(call), kind);
  }

  /** Callers with the same view share one array, until anything changes. */
  listIn<K extends Kind>(view: View, kind: K): readonly Listed<K>[] {
    // A view that a call has held across a change must not fill the cache with old entries.
    if (view.revision !== this.revision) return view.list(kind);
    if (this.#listsRevision !== this.revision) this.#lists.clear();
    this.#listsRevision = this.revision;
    const key = `${kind} ${view.key}`;
    const listed = this.#lists.get(key) ?? view.list(kind);
    this.#lists.set(key, listed);
    return listed as readonly Listed<K>[];
  }

  find<K extends Kind>(kind: K, name: string, call: Call): Entry<K> | undefined {
    const view = this.#view(call);
    const entry = view.find(kind, name);
    if (entry) noteUse(entry, view, call);
    return entry;
  }

  /** Throws unless the caller has an item of that name, which `isOffered` accepts. */
  require<K extends Kind>(kind: K, name: string, call: Call, isOffered?: (entry: Entry<K>) => boolean): Entry<K> {
    const entry = this.find(kind, name, call);
    if (!entry || isOffered?.(entry) === false) throw this.#unknown(kind, name, call, isOffered);
    call.entry ??= entry;
    return entry;
  }

  /** Throws unless the URI means something to the caller. */
  locate(uri: string, call: Call): Located {
    const view = this.#view(call);
    const located = view.locate(uri);
    if (!located) {
      const hidden = view.withoutRules().locate(uri);
      const fileRule = hidden && "file" in hidden ? hidden.entry.fileRules?.get(hidden.file) : undefined;
      if (hidden) this.#logRefusal([fileRule, hidden.entry.rule], { resource: shorten(uri) }, call);
      throw resourceNotFound(uri);
    }
    noteUse(located.entry, view, call);
    call.entry ??= located.entry;
    return located;
  }

  /** Where the item that a cursor names stands in its list, or stood before it was removed. */
  placeOf(kind: Kind, name: string, call: Call): string | undefined {
    return this.find(kind, name, call)?.place ?? this.#registry.formerPlace(kind, name, call.caller);
  }

  /** Whether every caller gets the same lists. */
  get isOpenToAll(): boolean {
    return this.#registry.rules.length === 0;
  }

  #view({ caller, transport }: Call): View {
    this.#registry.requireReady();
    const view = this.#registry.viewFor(caller);
    return transport.delivered ? view.without(transport.delivered) : view;
  }

  #unknown<K extends Kind>(kind: K, name: string, call: Call, isOffered?: (entry: Entry<K>) => boolean): MCPError {
    const { noun } = KINDS[kind];
    const view = this.viewOf(call);
    const offered = (entry: Entry<K>): boolean => isOffered?.(entry) ?? true;
    const holders = view.holdersOf(kind, name);
    const choices = holders.filter(offered).flatMap((entry) => view.nameOf(kind, entry) ?? []);
    if (choices.length > 0) {
      const quoted = choices.slice(0, MOST_CHOICES).map((choice) => `'${choice}'`);
      const message = `The name '${shorten(name)}' fits several ${noun}s. Choose one of ${quoted.join(", ")}.`;
      return new MCPError(ErrorCode.InvalidParams, message, { choices });
    }
    const hidden = holders.length === 0 && view.withoutRules().holdersOf(kind, name)[0];
    if (hidden) this.#logRefusal([hidden.rule], { [noun]: shorten(name) }, call);
    const names = this.list(kind, call).flatMap((listed) => (offered(listed.entry) ? listed.name : []));
    return new MCPError(`Unknown ${noun} '${shorten(name)}'.${didYouMean(name, names)}`);
  }

  /** It says what was needed and found, since a wrong path to the roles in a token hides items in silence. */
  #logRefusal(rules: (Rule | undefined)[], subject: object, { method, caller }: Call): void {
    const found = caller && { roles: [...caller.roles], permissions: [...caller.permissions] };
    const fields = { method, ...subject, userId: caller?.userId, needed: rules.flatMap(partsOf), found };
    this.#logger.warn(fields, "Refused a caller without access");
  }
}

export function resourceNotFound(uri: string): MCPError {
  return new MCPError(ErrorCode.ResourceNotFound, `Resource not found: ${shorten(uri)}`, { uri });
}

function noteUse({ rule, fileRules, published }: Entry, view: View, call: Call): void {
  call.notePassed(rule);
  for (const fileRule of fileRules?.values() ?? []) if (view.passes(fileRule)) call.notePassed(fileRule);
  if (published?.channel || fileRules) call.dependsOnView = true;
}
