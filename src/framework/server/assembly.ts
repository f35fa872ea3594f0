// Builds the parts of a server once its settings are final, and gives each the others that it uses.

import type { Caller } from "../access/caller.js";
import { Bus } from "../cluster/bus.js";
import type { Store } from "../cluster/cluster.js";
import { MemoryStore } from "../cluster/memory-store.js";
import { Asking } from "../core/asking/asking.js";
import { Resumption } from "../core/asking/resumption.js";
import { Seal } from "../core/asking/seal.js";
import type { Call } from "../core/call.js";
import { completionMethod } from "../core/completion.js";
import { describeServer, discoverMethod, type SelfDescription } from "../core/discovery.js";
import { fitterOf } from "../core/fit.js";
import { CallsUnderWay } from "../core/limits/calls-under-way.js";
import { MemoryBudget } from "../core/limits/memory-budget.js";
import { Lists } from "../core/list-method.js";
import { LISTEN, listenMethod } from "../core/listen-method.js";
import type { MethodTable } from "../core/method-table.js";
import { Notifier } from "../core/notifier.js";
import { type Observer, Pipeline } from "../core/pipeline.js";
import { Resolver } from "../core/resolver.js";
import type { Settings } from "../core/settings.js";
import { Subscriptions } from "../core/subscriptions.js";
import { logObserver } from "../core/telemetry/call-log.js";
import { spanObserver } from "../core/telemetry/spans.js";
import { handshakeMethods } from "../handshake/methods.js";
import { ServerRequests } from "../handshake/server-requests.js";
import { Sessions } from "../handshake/session.js";
import { SessionState } from "../handshake/session-state.js";
import { SessionStreams } from "../handshake/session-streams.js";
import { promptMethods } from "../prompts/methods.js";
import { ResultEncoder } from "../protocol/encode.js";
import type { JsonObject } from "../protocol/types.js";
import { resourceMethods } from "../resources/methods.js";
import type { Container } from "../services/container.js";
import type { Changes, ListChange } from "../sources/changes.js";
import { wholeEntry } from "../sources/entry.js";
import type { Registry } from "../sources/registry.js";
import { LazyTasks } from "../tasks/methods.js";
import { toolMethods } from "../tools/methods.js";
import { Inbox } from "../transport/inbox.js";

/** What a program has registered, and may go on registering while it serves. */
export interface Registrations {
  readonly registry: Registry;
  readonly methods: MethodTable;
  readonly services: Container;
  /** The settings of each extension, by its id. */
  readonly extensions: ReadonlyMap<string, JsonObject>;
}

/** Only the code that wires a server holds this. The parts get what they use, and no more. */
export interface Assembly {
  readonly inbox: Inbox;
  readonly encoder: ResultEncoder;
  readonly resolver: Resolver;
  readonly lists: Lists;
  /** More can be added until the first call. */
  readonly observers: Observer[];
  readonly calls: CallsUnderWay;
  readonly memory: MemoryBudget;
  readonly subscriptions: Subscriptions;
  readonly notifier: Notifier;
  readonly store: Store;
  readonly bus: Bus;
  readonly seal: Seal;
  readonly tasks: LazyTasks;
}

export function assemble(settings: Settings, { registry, methods, services, extensions }: Registrations): Assembly {
  const { limits, logger, cluster, tracer } = settings;
  const { allows } = registry;
  const store = cluster ?? new MemoryStore();
  const bus = new Bus(cluster, logger);
  const seal = new Seal(settings.secret);
  const encoder = new ResultEncoder(settings);
  const memory = new MemoryBudget(limits.heldBytes);
  const calls = new CallsUnderWay(limits, memory, cluster);

  const subscriptions = new Subscriptions(limits.streams, memory, encoder);
  const notifier = new Notifier(subscriptions, bus, (uri, caller) => mayHearOf(uri, caller, registry));
  registry.onChange = (changes) => notifier.announce(withDerivedTools(changes, settings));

  const state = new SessionState(store, limits.storedBytes);
  const streams = new SessionStreams(subscriptions, notifier, state, bus);
  const requests = new ServerRequests(bus, cluster, limits.askMs);
  const asking = new Asking(new Resumption({ store, seal, ...limits }, allows), (call, questions) =>
    calls.awaitClient(
      call,
      call.task?.ask(questions) ??
        Promise.all([...questions.values()].map((question) => requests.send(call, question))),
    ),
  );
  const tasks = new LazyTasks({ cluster, bus, seal, memory, encoder, limits, logger, allows });

  const resolver = new Resolver(registry, logger);
  const fitFor = fitterOf(settings);
  const lists = new Lists(resolver, settings);
  const describe = (): SelfDescription => describeServer(settings, extensions);
  methods.define({
    "server/discover": discoverMethod(describe, settings.listTtlMs),
    [LISTEN]: listenMethod,
    "completion/complete": completionMethod(resolver),
    ...promptMethods(resolver, lists, logger),
    ...toolMethods(resolver, lists, (call) => tasks.start(call)),
    ...resourceMethods(resolver, lists),
    ...handshakeMethods(describe, state, streams),
  });

  const observers: Observer[] = [];
  if (tracer) observers.push(spanObserver(tracer, methods, logger));
  if (settings.logCalls) observers.push(logObserver(logger));
  const viewKeyOf = ({ caller, fit }: Call): string => fit.key + registry.viewFor(caller).key;
  const pipeline = new Pipeline({ methods, fitFor, services, calls, asking, observers, logger, allows, viewKeyOf });

  const sessions = new Sessions(state);
  const shared = { calls, memory, subscriptions, bus };
  const inbox = new Inbox({ ...shared, pipeline, sessions, streams, requests, encoder, limits, logger });
  return { ...shared, inbox, encoder, resolver, lists, observers, notifier, store, seal, tasks };
}

/** What the URI names for those who see everything decides: a wider, open template must not tell of a restricted one. */
function mayHearOf(uri: string, caller: Caller | undefined, registry: Registry): boolean {
  const view = registry.viewFor(caller);
  const seen = view.locate(uri)?.entry;
  return seen !== undefined && wholeEntry(seen) === (view.withoutRules().locate(uri)?.entry ?? wholeEntry(seen));
}

/** Tools are derived from prompts and their files: for every client if the program asks, and else for known hosts. */
function withDerivedTools(changes: Changes, { promptsAsTools, hosts = true }: Settings): Changes {
  if (!promptsAsTools && !hosts) return changes;
  const tools = changes.lists.flatMap((change): ListChange | [] => {
    if (change.list === "tools") return [];
    const isForHostsOnly = !promptsAsTools;
    return { ...change, list: "tools", key: `${change.list} ${change.key}`, isForHostsOnly };
  });
  return { ...changes, lists: [...changes.lists, ...tools] };
}
