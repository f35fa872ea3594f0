// The release of the stable ref, and its channels. A fault leaves the stable ref with the release that it had.

import type { Channel } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import { finishesWithin } from "../../framework/support/timers.js";
import { describeProblem, type ReleaseReport } from "../formats/report.js";
import type { ReadOptions } from "../reader/library.js";
import type { ChannelSpec } from "../reader/manifest/manifest.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import { type ChannelReading, readChannel } from "./channel.js";
import { Finder, type Search } from "./finder.js";
import { type Pin, pinOf, readRecord, writeRecord } from "./record.js";
import type { Replicas } from "./replicas.js";
import type { Tips } from "./tips.js";

/** All that is served at one time. */
export interface Lineup {
  readonly stable: Snapshot;
  readonly channels: readonly Channel[];
}

const CHANNEL_MS = 3000;

export class Releases {
  /** The stable one. */
  readonly ref: string;
  replicas: Replicas | undefined;
  readonly #mirror: Mirror;
  readonly #finder: Finder;
  readonly #logger: Logger;
  #search: Search = { passedOver: [] };
  /** By ref. */
  readonly #readings = new Map<string, ChannelReading>();
  #lineup: Lineup | undefined;
  #recorded: string | undefined;

  constructor(
    mirror: Mirror,
    readonly tips: Tips,
    options: ReadOptions,
    logger: Logger,
  ) {
    this.ref = tips.stableRef;
    this.#mirror = mirror;
    this.#finder = new Finder(mirror, options, logger);
    this.#logger = logger;
  }

  /** The same object, for as long as nothing changes. */
  get lineup(): Lineup | undefined {
    const stable = this.#search.release;
    if (!stable) return undefined;
    const channels = this.#channels.map(([name, { ref, ...audience }]) => {
      return { name, ...audience, library: this.#readingOf(ref)?.library };
    });
    const before = this.#lineup;
    const isSame =
      stable === before?.stable && channels.every(({ library }, at) => library === before.channels[at]?.library);
    if (!isSame) this.#lineup = { stable, channels };
    return this.#lineup;
  }

  get report(): ReleaseReport {
    const { release, passedOver, fault } = this.#search;
    const report: ReleaseReport = {
      ref: this.ref,
      commit: release?.library.commit,
      channels: [],
      passedOver: [...passedOver],
      faults: [...this.tips.failures.values(), ...(fault ? [fault] : [])],
    };
    for (const [name, { ref }] of this.#channels) {
      const { library, branch } = this.#readingOf(ref) ?? {};
      const { isMerged = false, overridden = [] } = branch ?? {};
      report.channels.push({ name, ref, commit: library?.commit, isMerged, overridden });
    }
    for (const [ref, { tip, problems, fault }] of this.#readings) {
      if (problems) report.passedOver.push({ ref, commit: tip, problems });
      if (fault) report.faults.push(`'${ref}' is not served: ${fault}`);
    }
    return report;
  }

  async findStable(): Promise<void> {
    const { ref } = this;
    const tip = await this.tips.of(ref);
    if (!tip) return;
    const before = this.#search;
    const served = before.release ? [before.release] : [];
    const search = await this.#finder.search(ref, tip, served);
    if (search.fault) {
      if (search.fault !== before.fault) this.#logger.error({ ref, reason: search.fault }, "Found no release");
      search.release = await this.#lastKnown(before.release, served);
    }
    this.#search = search;
  }

  /** `onSlow` is called for a channel that keeps the others waiting. */
  async findChannels(onSlow: () => void): Promise<void> {
    const refs = new Set(this.#channels.map(([, { ref }]) => ref));
    for (const ref of this.#readings.keys()) if (!refs.has(ref)) this.#readings.delete(ref);
    await this.tips.keepOnly(new Set([this.ref, ...refs]));
    for (const ref of refs) {
      const found = this.#findChannel(ref);
      if (!(await finishesWithin(CHANNEL_MS, found))) onSlow();
      await found;
    }
  }

  /** Of the refs' tips. */
  tellReplicas(): void {
    if (this.tips.areCurrent) this.replicas?.tell(this.tips.key);
  }

  /** Says whether there was anything new to record. */
  async record(): Promise<boolean> {
    const { release, fault } = this.#search;
    if (!release) return false;
    const pin = pinOf(release);
    if (!fault && this.tips.areCurrent) this.replicas?.share(this.ref, pin);
    if (this.#recorded === JSON.stringify(pin)) return false;
    this.#recorded = JSON.stringify(pin);
    await writeRecord(this.#mirror, this.ref, pin);
    return true;
  }

  get #channels(): [name: string, spec: ChannelSpec][] {
    return Object.entries(this.#search.release?.origin.manifest?.channels ?? {});
  }

  /** One that was made from an earlier stable release lacks a fix or a rule, and does not count. */
  #readingOf(ref: string): ChannelReading | undefined {
    const reading = this.#readings.get(ref);
    return reading?.stable === this.#search.release ? reading : undefined;
  }

  async #findChannel(ref: string): Promise<void> {
    const stable = this.#search.release;
    const [stableTip, tip] = [await this.tips.of(this.ref), await this.tips.of(ref)];
    if (!stable || !stableTip || !tip) return void this.#readings.delete(ref);
    const before = this.#readings.get(ref);
    if (before?.stable === stable && before.stableTip === stableTip && before.tip === tip && !before.fault) return;
    const reading = await readChannel(this.#mirror, this.#finder, { stable, stableTip, tip }, before);
    this.#readings.set(ref, reading);

    const { fault, problems } = reading;
    if (fault && fault !== before?.fault) this.#logger.error({ ref, reason: fault }, "Could not read a channel");
    if (problems && !(before?.problems && before.tip === tip)) {
      this.#logger.error({ ref, commit: tip, problems: problems.map(describeProblem) }, "Passed over a commit");
    }
  }

  /** That of the other replicas comes first, so that they agree. */
  async #lastKnown(own: Snapshot | undefined, served: Snapshot[]): Promise<Snapshot | undefined> {
    const restore = async (pin: Pin | undefined): Promise<Snapshot | undefined> => {
      if (own && JSON.stringify(pin) === JSON.stringify(pinOf(own))) return own;
      return pin && this.#finder.restore(pin, served);
    };
    return (await restore(await this.replicas?.pinOf(this.ref))) ?? own ?? restore(this.#readRecord());
  }

  #readRecord(): Pin | undefined {
    const { ref } = this;
    try {
      return readRecord(this.#mirror, ref);
    } catch (error) {
      return void this.#logger.warn({ ref, reason: messageOf(error) }, "Could not read the record of the last release");
    }
  }
}
