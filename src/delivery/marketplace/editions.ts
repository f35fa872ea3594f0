import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import QuickLRU from "quick-lru";
import type { Host } from "../../framework/hosts/host.js";
import { collectShare } from "../../framework/share/collect.js";
import { COMPONENT_KINDS, type Entry } from "../../framework/sources/entry.js";
import { isSkill } from "../../framework/sources/library.js";
import type { Registry } from "../../framework/sources/registry.js";
import type { DeliveredItems, View } from "../../framework/sources/view.js";
import { deliver } from "../hosts/deliver.js";
import type {
  DeliveredFile,
  Delivery,
  DeliveryTarget,
  ListedPlugin,
  MarketplaceTarget,
  Omission,
} from "../hosts/delivery.js";
import { RECIPES } from "./recipes.js";
import type { Repositories, Tree } from "./repositories.js";
import { Turns } from "./turns.js";

/** A share in one host's form, as of one release. Its files are not kept in memory, but in its repository. */
export interface Edition {
  readonly tree: Tree;
  readonly plugins: readonly ListedPlugin[];
  readonly delivered: DeliveredItems;
}

export interface EditionRequest {
  /** The library's. */
  readonly name: string;
  /** Absent for a removed key, which gets nothing. */
  readonly view: View | undefined;
  readonly host: Host;
  /** Whose turn the work takes. */
  readonly callerId: string;
}

export type Choices = Pick<MarketplaceTarget, "with" | "withdrawn">;

const MOST_EDITIONS = 1024;
const MADE_AT_ONCE = 2;

/** Callers with the same view and host share an edition, until the library changes. */
export class Editions {
  readonly #registry: Registry;
  readonly #repositories: Repositories;
  readonly #turns = new Turns(MADE_AT_ONCE);
  readonly #editions = new QuickLRU<string, Promise<Edition>>({ maxSize: MOST_EDITIONS });
  #revision = 0;

  constructor(registry: Registry, repositories: Repositories) {
    this.#registry = registry;
    this.#repositories = repositories;
  }

  /** The view must be of the present revision. */
  get(order: EditionRequest, choices: Choices = {}): Promise<Edition> {
    const { name, view, host, callerId } = order;
    if (this.#revision !== this.#registry.revision) this.#editions.clear();
    this.#revision = this.#registry.revision;
    const key = JSON.stringify([name, host.id, choices]) + (view ? `view ${view.key}` : "nothing");
    const known = this.#editions.get(key);
    if (known) return known;

    const isSynced = RECIPES.get(host.id)?.isSynced;
    const target: DeliveryTarget = isSynced
      ? { way: "user", hosts: [host] }
      : { way: "marketplace", host, isServed: true, ...choices };
    const edition = this.#turns.run(callerId, () => this.#make(order, target));
    this.#editions.set(key, edition);
    edition.catch(() => this.#editions.delete(key));
    return edition;
  }

  async #make(order: EditionRequest, target: DeliveryTarget): Promise<Edition> {
    const { files, plugins, omissions } = await makeFiles(order, target);
    const digest = digestFiles(files);
    // A failure is met again, and told, when git asks for the repository.
    if (target.way === "marketplace") await this.#repositories.write(digest, files).catch(() => {});
    const tree = { digest, makeFiles: async () => (await makeFiles(order, target)).files };
    return { tree, plugins, delivered: allBut(omissions, digest) };
  }
}

async function makeFiles({ name, view }: EditionRequest, target: DeliveryTarget): Promise<Delivery> {
  // After a release, many are made in a row, and other requests must get their turn.
  await nextTurn();
  const { share, contents } = view ? collectShare(view, name) : { share: { name, sources: [] }, contents: new Map() };
  await nextTurn();
  return deliver(share, contents, target);
}

/** A library's items, less those that do not arrive. */
function allBut(omissions: readonly Omission[], key: string): DeliveredItems {
  const labels = omissions.flatMap(({ label, lacks }) => (lacks ? [] : label));
  const paths = new Set(labels.map(({ id }) => id));
  const names = new Set(labels.map(({ kind, name }) => `${kind} ${name}`));
  return {
    key,
    has(kind, { name, entry }) {
      if (entry.prompt) return !paths.has(entry.prompt.file.path);
      if (kind === "bundle") return isSkill((entry as Entry<"bundle">).item) && !names.has(`skill ${name}`);
      return COMPONENT_KINDS.some((each) => each === kind) && !names.has(`${kind} ${name}`);
    },
  };
}

function digestFiles(files: readonly DeliveredFile[]): string {
  const hash = createHash("sha256");
  for (const { path, digest, executable } of files) hash.update(JSON.stringify([path, digest, executable]));
  return hash.digest("hex");
}
