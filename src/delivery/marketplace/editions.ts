import { createHash } from "node:crypto";
import QuickLRU from "quick-lru";
import type { Host } from "../../framework/hosts/host.js";
import { type CollectedShare, collectShare } from "../../framework/share/collect.js";
import { COMPONENT_KINDS, type Entry } from "../../framework/sources/entry.js";
import { isSkill } from "../../framework/sources/library.js";
import type { Registry } from "../../framework/sources/registry.js";
import type { DeliveredItems, View } from "../../framework/sources/view.js";
import { deliver } from "../hosts/deliver.js";
import type { DeliveredFile, ListedPlugin, MarketplaceTarget, Omission, Target } from "../hosts/delivery.js";
import type { TreeFile } from "./git.js";
import { RECIPES } from "./recipes.js";
import type { Turns } from "./turns.js";

/** A share in one host's form, as of one release. */
export interface Edition {
  /** Equal for equal files. */
  readonly digest: string;
  readonly plugins: readonly ListedPlugin[];
  readonly delivered: DeliveredItems;
  /** They are made again if the memory has been needed since. */
  files(): Promise<readonly TreeFile[]>;
}

export interface Order {
  /** Absent for a removed key, which gets nothing. */
  readonly view: View | undefined;
  readonly host: Host;
  /** Whose turn the work takes. */
  readonly callerId: string;
}

type Choices = Pick<MarketplaceTarget, "with"> & { withdrawn?: readonly string[] };

const MOST_EDITIONS = 1024;
/** Git on Windows would change line ends, and so break scripts. */
const ATTRIBUTES: TreeFile = { path: ".gitattributes", bytes: Buffer.from("* -text\n") };

/** Callers with the same view and host share an edition, until the library changes. */
export class Editions {
  readonly #registry: Registry;
  readonly #name: () => string;
  readonly #turns: Turns;
  readonly #editions = new QuickLRU<string, Promise<Edition>>({ maxSize: MOST_EDITIONS });
  #revision = 0;

  /** `name` gives the library's. */
  constructor(registry: Registry, name: () => string, turns: Turns) {
    this.#registry = registry;
    this.#name = name;
    this.#turns = turns;
  }

  /** The view must be of the present revision. */
  get({ view, host, callerId }: Order, choices: Choices = {}): Promise<Edition> {
    if (this.#revision !== this.#registry.revision) this.#editions.clear();
    this.#revision = this.#registry.revision;
    const key = JSON.stringify([host.id, view?.key, choices]);
    const known = this.#editions.get(key);
    if (known) return known;

    const name = this.#name();
    const collect = (): CollectedShare =>
      view ? collectShare(view, name) : { share: { name, sources: [] }, contents: new Map() };
    const isSynced = RECIPES.get(host.id)?.isSynced;
    const target: Target = isSynced ? { way: "user", hosts: [host] } : { way: "marketplace", host, ...choices };
    const edition = this.#turns.run(callerId, () => makeEdition(collect, target));
    this.#editions.set(key, edition);
    edition.catch(() => this.#editions.delete(key));
    return edition;
  }
}

async function makeEdition(collect: () => CollectedShare, target: Target): Promise<Edition> {
  const { share, contents } = collect();
  const { files, plugins, omissions } = await deliver(share, contents, target);
  const digest = digestFiles(files);
  return {
    digest,
    plugins,
    delivered: allBut(omissions, digest),
    files: fileMaker(collect, target, new WeakRef(files)),
  };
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

function fileMaker(collect: () => CollectedShare, target: Target, made: WeakRef<DeliveredFile[]>): Edition["files"] {
  const makeAgain = async (): Promise<DeliveredFile[]> => {
    const { share, contents } = collect();
    return (await deliver(share, contents, target)).files;
  };
  return async () => [ATTRIBUTES, ...(made.deref() ?? (await makeAgain()))];
}

function digestFiles(files: readonly DeliveredFile[]): string {
  const hash = createHash("sha256");
  for (const { path, digest, executable } of files) hash.update(JSON.stringify([path, digest, executable]));
  return hash.digest("hex");
}
