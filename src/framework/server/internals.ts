import { MethodTable } from "../core/method-table.js";
import { Context, Meta } from "../definitions/context.js";
import type { ToolItem } from "../definitions/tool.js";
import { syncMethods } from "../distribution/methods.js";
import { BuiltPrompts } from "../prompts/builder/built-prompts.js";
import { SYNC_EXTENSION, SYNC_LIST, SYNC_READ } from "../protocol/sync.js";
import { APPS_EXTENSION, SKILLS_EXTENSION, TASKS_EXTENSION } from "../protocol/versions.js";
import { Container } from "../services/container.js";
import { Lifespan } from "../services/lifespan.js";
import { SKILL_METHOD_NAMES, SKILLS_SETTINGS, skillMethods } from "../skills/methods.js";
import { type Clash, isSkill, type Library } from "../sources/library.js";
import { Registry } from "../sources/registry.js";
import type { Logger } from "../support/logger.js";
import { TASK_METHOD_NAMES } from "../tasks/methods.js";
import { SEARCH_TOOL_NAMES } from "../tools/prompts-as-tools.js";
import type { Assembly } from "./assembly.js";
import { Extensions } from "./extensions.js";
import { type ServerOptions, type ServerSettings, settingsOf, withoutUndefined } from "./options.js";
import { Serving } from "./serving.js";

/**
 * A server behind its public methods: what has been registered, and its life from settings to shutdown. Cuecard's own
 * features, such as files and the command, build on this.
 */
export class ServerInternals {
  readonly registry = new Registry();
  readonly methods = new MethodTable();
  readonly extensions = new Extensions(this.methods);
  readonly builtPrompts = new BuiltPrompts(this.registry);
  readonly singletons: Lifespan = new Lifespan(this);
  readonly services = new Container(this.singletons, [Context, Meta]);
  settings: ServerSettings;
  #serving: Serving | undefined;
  #closing: Promise<void> | undefined;
  #setUps: ((parts: Assembly) => void)[] = [];

  constructor(options: ServerOptions) {
    this.settings = settingsOf(options);
  }

  get logger(): Logger {
    return this.settings.logger;
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  /** The settings are final from the first use of this on. */
  get serving(): Serving {
    if (this.#serving) return this.#serving;
    if (this.#closing) throw closed();
    const { registry, methods, services, logger } = this;
    const extensions = this.extensions.settings;
    const serving = new Serving(this.settings, { registry, methods, services, extensions }, () => this.close());
    this.#serving = serving;
    for (const setUp of this.#setUps.splice(0)) setUp(serving.parts);
    this.builtPrompts.beginServing((mismatch) => logger.error({}, `${mismatch}. It is not served`));
    for (const method of methods.strayTargets) {
      logger.warn({ method }, `Middleware is set for '${method}', but the server has no such method`);
    }
    return serving;
  }

  /** A replica that has had no request yet has nobody to tell, but the others do. */
  get notifier(): Assembly["notifier"] | undefined {
    return (this.settings.cluster && !this.#closing ? this.serving : this.#serving)?.parts.notifier;
  }

  /** For a program that starts its server, and so is there to be told of a fault. */
  start(): Serving {
    if (this.#closing) throw closed();
    const mismatch = !this.#serving && this.builtPrompts.mismatch;
    if (mismatch) throw new TypeError(mismatch);
    return this.serving;
  }

  /** Runs when the settings are final, or at once if they are. It can define methods and add observers. */
  whenServing(setUp: (parts: Assembly) => void): void {
    if (this.#serving) setUp(this.#serving.parts);
    else this.#setUps.push(setUp);
  }

  configure(options: Partial<ServerOptions>): void {
    if (this.#serving) throw new Error("The options cannot change once the server is serving");
    const limits = { ...this.settings.limits, ...withoutUndefined(options.limits ?? {}) };
    const settings = settingsOf({ ...this.settings, ...withoutUndefined(options), limits });
    for (const { name } of this.registry.everything().list("tool")) refuseSearchToolName(name, settings);
    this.settings = settings;
  }

  /** The one setting that can change while serving, for a server that starts before its manifest has been read. */
  rename(name: string): void {
    Object.assign(this.settings, { name });
    this.#serving?.parts.encoder.speakFor(this.settings);
  }

  addTool(tool: ToolItem): void {
    refuseSearchToolName(tool.key, this.settings);
    if (tool.task) this.#offerTasks();
    this.registry.add("tool", tool);
    if (!tool.app) return;
    try {
      this.registry.add("resource", tool.app);
    } catch (error) {
      this.registry.remove("tool", tool.key);
      throw error;
    }
    this.extensions.declare(APPS_EXTENSION, {}, []);
  }

  removeTool(name: string): boolean {
    const app = this.registry.everything().find("tool", name)?.item.app;
    if (app) this.registry.remove("resource", app.key);
    return this.registry.remove("tool", name);
  }

  /**
   * Replaces all that `owner` has published, in one step. `isLive` says that more may follow: clients learn a server's
   * extensions when they connect, which may be before its first skill is saved.
   */
  publish(owner: object, library: Library, { isLive = false } = {}): Clash[] {
    const sources = [library, ...(library.channels ?? []).flatMap((channel) => channel.library ?? [])].flatMap(
      (each) => each.sources,
    );
    const mayHaveSkills = isLive || sources.some(({ bundles }) => bundles.some(isSkill));
    if (mayHaveSkills && !this.extensions.settings.has(SKILLS_EXTENSION)) {
      this.extensions.declare(SKILLS_EXTENSION, SKILLS_SETTINGS, SKILL_METHOD_NAMES);
      this.whenServing(({ resolver, lists }) => this.methods.define(skillMethods(resolver, lists)));
    }
    if (!this.extensions.settings.has(SYNC_EXTENSION)) {
      this.extensions.declare(SYNC_EXTENSION, {}, [SYNC_LIST, SYNC_READ]);
      this.whenServing(({ resolver }) => this.methods.define(syncMethods(resolver, this.methods, this.settings.name)));
    }
    return this.registry.publish(owner, library);
  }

  /** Until the function that it gives is called, `/ready` says no, and every request for items gets an error. */
  awaitLibrary(): () => void {
    return this.registry.awaitLibrary();
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      await this.#serving?.drain();
      await this.singletons.end();
      await this.#serving?.release();
    })();
    return this.#closing;
  }

  #offerTasks(): void {
    if (this.extensions.settings.has(TASKS_EXTENSION)) return;
    this.extensions.declare(TASKS_EXTENSION, {}, TASK_METHOD_NAMES);
    this.whenServing(({ tasks }) => {
      this.methods.define(tasks.methods());
      this.singletons.own("tasks", () => tasks.close());
    });
  }
}

function closed(): Error {
  return new Error("The server is closed. Make a new one to serve again");
}

function refuseSearchToolName(name: string, { promptsAsTools }: ServerSettings): void {
  if (promptsAsTools !== "search" || !SEARCH_TOOL_NAMES.includes(name)) return;
  throw new Error(`The tool '${name}' is already registered, by the option promptsAsTools: "search"`);
}
