// Finds a ref's release: the newest commit on its first-parent line in which `check` finds no error.

import QuickLRU from "quick-lru";
import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import { describeProblem, type Problem, type ReleaseReport } from "../formats/report.js";
import type { Snapshot } from "../reader/snapshot.js";
import { type CommitReader, findErrors } from "./commit-reader.js";
import { isSamePin, type Pin } from "./record.js";
import { readStable, type Stable } from "./stable.js";

export interface Search {
  stable?: Stable;
  /** Why it cannot be told which commit is the release. `stable` is then the one on record. */
  fault?: string;
  passedOver: ReleaseReport["passedOver"];
}

/** How far a search has come. */
interface Progress extends Pick<Search, "passedOver"> {
  /** The commit with no error. */
  commit?: string;
  /** The tip and, if its manifest cannot be read, the newest commit whose manifest can. Not the release itself. */
  under: string[];
  /** Whether `under` has come to a manifest that can be read. */
  hasRules: boolean;
  /** Those that the release may need, by commit. */
  readings: Map<string, Snapshot>;
  /** The next reading shares its compiled files with these: the one before it, and the one that is served. */
  latest?: Snapshot;
  readonly served?: Snapshot;
}

interface CommitCheck {
  problems: Problem[];
  lacksManifest: boolean;
}

/** The limit is counted from the tip, so that it is the same for every replica. */
const MOST_COMMITS = 100;
const MOST_REMEMBERED = 1000;

export class Finder {
  readonly #reader: CommitReader;
  readonly #ref: string;
  readonly #logger: Logger;
  readonly #checked = new QuickLRU<string, CommitCheck>({ maxSize: MOST_REMEMBERED });

  constructor(reader: CommitReader, ref: string, logger: Logger) {
    this.#reader = reader;
    this.#ref = ref;
    this.#logger = logger;
  }

  /** A release that has not changed is `served` itself. `onRecord` gives what to fall back on, best first. */
  async search(tip: string, served: Stable | undefined, onRecord: () => Promise<Pin[]>): Promise<Search> {
    const walk: Progress = {
      passedOver: [],
      under: [],
      hasRules: false,
      readings: new Map(),
      latest: served?.snapshot,
      served: served?.snapshot,
    };
    let fault = await this.#walk(tip, walk).catch(messageOf);
    const { commit, under, hasRules, passedOver } = walk;
    const underTip = (pin: Pin): Pin => (hasRules ? { ...pin, under } : pin);
    const pins = commit ? [{ commit, under }] : (await onRecord()).map(underTip);
    for (const pin of pins) {
      try {
        const stable = served && isSamePin(pin, served.pin) ? served : await this.#open(pin, walk);
        return { stable, fault, passedOver };
      } catch (error) {
        fault ??= messageOf(error);
      }
    }
    return { stable: served, fault, passedOver };
  }

  /** Gives the fault, if it finds no commit. */
  async #walk(tip: string, walk: Progress): Promise<string | undefined> {
    const ref = this.#ref;
    for await (const commit of this.#lineFrom(tip)) {
      const { problems, lacksManifest } = this.#checked.get(commit) ?? (await this.#check(commit, walk));
      if (problems.length === 0) {
        walk.commit = commit;
        return undefined;
      }
      walk.passedOver.push({ ref, commit, problems });
      if (lacksManifest && commit === tip && this.#reader.needsManifest) {
        return `the newest commit of '${ref}' has no manifest to go by: ${problems.map(describeProblem)[0]}`;
      }
      noteRules(walk, commit, lacksManifest);
    }
    const newest = walk.passedOver[0]?.problems.map(describeProblem)[0];
    const which = walk.passedOver.length < MOST_COMMITS ? "every commit" : `each of the last ${MOST_COMMITS} commits`;
    return `${which} of '${ref}' has errors. The newest has ${newest}`;
  }

  /** The tip is nearly always the release, so git is not asked for the rest until they are needed. */
  async *#lineFrom(tip: string): AsyncGenerator<string> {
    yield tip;
    const options = ["--first-parent", "--skip=1", `--max-count=${MOST_COMMITS - 1}`];
    const older = await this.#reader.mirror.git("rev-list", ...options, tip, "--");
    yield* older.split("\n").filter(Boolean);
  }

  /** Throws for a commit that waits for a git source. */
  async #check(commit: string, walk: Progress): Promise<CommitCheck> {
    const snapshot = await this.#read({ commit, under: [] }, walk);
    const lacksManifest = snapshot.origin.failure !== undefined;
    if (hasSayInRules(walk, lacksManifest)) walk.readings.set(commit, snapshot);
    let problems: Problem[];
    try {
      problems = findErrors(commit, snapshot);
    } catch (error) {
      noteRules(walk, commit, lacksManifest);
      throw error;
    }
    if (problems.length === 0) walk.readings.set(commit, snapshot);
    else logPassedOver(this.#logger, { ref: this.#ref, commit, problems });
    this.#checked.set(commit, { problems, lacksManifest });
    return { problems, lacksManifest };
  }

  async #open(pin: Pin, walk: Progress): Promise<Stable> {
    const own = (pin.sources ? undefined : walk.readings.get(pin.commit)) ?? (await this.#read(pin, walk));
    const [error] = findErrors(pin.commit, own);
    if (error) throw new Error(`${pin.commit} has ${describeProblem(error)}`);
    const later: Snapshot[] = [];
    for (const commit of pin.under) {
      later.push(walk.readings.get(commit) ?? (await this.#read({ commit, under: [] }, walk)));
    }
    return readStable(this.#reader, pin, own, later);
  }

  async #read({ commit, sources }: Pin, walk: Progress): Promise<Snapshot> {
    const others = walk.served ? [walk.served] : [];
    walk.latest = await this.#reader.readCommit(commit, { previous: walk.latest, others, pinned: sources });
    return walk.latest;
  }
}

export function logPassedOver(logger: Logger, { ref, commit, problems }: Search["passedOver"][number]): void {
  logger.error({ ref, commit, problems: problems.map(describeProblem) }, "Passed over a commit");
}

/** The tip has a say, and so has the newest commit whose manifest can be read. */
function hasSayInRules({ under, hasRules }: Progress, lacksManifest: boolean): boolean {
  return under.length === 0 || (!hasRules && !lacksManifest);
}

/** For a commit that is newer than the release. */
function noteRules(walk: Progress, commit: string, lacksManifest: boolean): void {
  if (!hasSayInRules(walk, lacksManifest)) return;
  walk.under.push(commit);
  walk.hasRules = !lacksManifest;
}
