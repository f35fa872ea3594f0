// The release of the stable ref, and its channels. A fault leaves the stable ref with the release that it had.

import type { Channel } from "../../framework/sources/library.js";
import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import { finishesWithin } from "../../framework/support/timers.js";
import type { ReleaseReport } from "../formats/report.js";
import type { ReadOptions } from "../reader/library.js";
import type { ChannelSpec } from "../reader/manifest/manifest.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import { type ChannelReading, readChannel } from "./channel.js";
import { CommitReader } from "./commit-reader.js";
import { Finder, logPassedOver, type Search } from "./finder.js";
import { isSamePin, newestIn, type Pin, readRecord, writeRecord } from "./record.js";
import type { Replicas } from "./replicas.js";
import type { Tips } from "./tips.js";

/** All that is served at one time. */
export interface Lineup {
  readonly stable: Snapshot;
  readonly channels: readonly Channel[];
}

const CHANNEL_MS = 3000;

export class Releases {
  /** The stable ref. */
  readonly ref: string;
  replicas: Replicas | undefined;
  readonly #mirror: Mirror;
  readonly #reader: CommitReader;
  readonly #finder: Finder;
  readonly #logger: Logger;
  #search: Search = { passedOver: [] };
  /** By ref. */
  readonly #readings = new Map<string, ChannelReading>();
  #lineup: Lineup | undefined;
  #recorded: Pin | undefined;

  constructor(
    mirror: Mirror,
    readonly tips: Tips,
    options: ReadOptions,
    logger: Logger,
  ) {
    this.ref = tips.stableRef;
    this.#mirror = mirror;
    this.#reader = new CommitReader(mirror, options);
    this.#finder = new Finder(this.#reader, this.ref, logger);
    this.#logger = logger;
  }

  /** The same object, for as long as nothing changes. */
  get lineup(): Lineup | undefined {
    const stable = this.#search.stable?.snapshot;
    if (!stable) return undefined;
    const channels = this.#channels.map(([name, { ref, ...audience }]) => {
      return { name, ...audience, library: this.#currentReading(ref)?.library };
    });
    const before = this.#lineup;
    const isSame =
      stable === before?.stable && channels.every(({ library }, at) => library === before.channels[at]?.library);
    if (!isSame) this.#lineup = { stable, channels };
    return this.#lineup;
  }

  get report(): ReleaseReport {
    const { stable, passedOver, fault } = this.#search;
    const report: ReleaseReport = {
      ref: this.ref,
      commit: stable?.pin.commit,
      channels: [],
      passedOver: [...passedOver],
      faults: [...this.tips.failures.values(), ...(fault ? [fault] : [])],
    };
    for (const [name, { ref }] of this.#channels) {
      const { library, branch } = this.#currentReading(ref) ?? {};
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
    const tip = await this.tips.follow(ref);
    if (!tip) return;
    const before = this.#search;
    this.#search = await this.#finder.search(tip, before.stable, () => this.#findOnRecord());
    const { fault } = this.#search;
    if (fault && fault !== before.fault) this.#logger.error({ ref, reason: fault }, "Found no release");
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

  /** Tells them where the refs point, once the remote has said so. */
  tellReplicas(): void {
    if (this.tips.areCurrent) this.replicas?.tell(this.tips.key);
  }

  /** Says whether there was anything new to record. Never rejects. */
  async record(): Promise<boolean> {
    const { ref } = this;
    const pin = this.#search.stable?.pin;
    if (!pin) return false;
    if (this.tips.areCurrent) this.replicas?.share(ref, pin);
    if (this.#recorded && isSamePin(pin, this.#recorded)) return false;
    this.#recorded = pin;
    await writeRecord(this.#mirror, ref, pin).catch((error) => {
      this.#logger.warn({ ref, reason: messageOf(error) }, "Could not record the release");
    });
    return true;
  }

  get #channels(): [name: string, spec: ChannelSpec][] {
    return Object.entries(this.#search.stable?.manifest.channels ?? {});
  }

  /** One that was made from an earlier stable release lacks a fix or a rule, and does not count. */
  #currentReading(ref: string): ChannelReading | undefined {
    const reading = this.#readings.get(ref);
    return reading?.stable === this.#search.stable ? reading : undefined;
  }

  async #findChannel(ref: string): Promise<void> {
    const { stable } = this.#search;
    const tip = await this.tips.follow(ref);
    if (!stable || !tip) return void this.#readings.delete(ref);
    const before = this.#readings.get(ref);
    if (before?.stable === stable && before.tip === tip && !before.fault) return;
    const reading = await readChannel(this.#reader, stable, tip, before);
    this.#readings.set(ref, reading);

    const { fault, problems } = reading;
    if (fault && fault !== before?.fault) this.#logger.error({ ref, reason: fault }, "Could not read a channel");
    const isLogged = before?.problems && before.tip === tip;
    if (problems && !isLogged) logPassedOver(this.#logger, { ref, commit: tip, problems });
  }

  /** That of the other replicas comes first, so that they agree, unless this one has seen a later commit. */
  async #findOnRecord(): Promise<Pin[]> {
    const own = await this.#ifHere(this.#search.stable?.pin ?? this.#readRecord());
    const theirs = await this.#ifHere(await this.replicas?.findShared(this.ref));
    if (!own || !theirs) return [own, theirs].filter((pin) => pin !== undefined);
    const ours = newestIn(own);
    const others = newestIn(theirs);
    const isLater = ours !== others && (await this.#mirror.mergeBase(ours, others)) === others;
    return isLater ? [own] : [theirs, own];
  }

  /** A force-push may have taken its commits from the remote before this copy was made. */
  async #ifHere(pin: Pin | undefined): Promise<Pin | undefined> {
    const isHere = pin && (await this.#mirror.has(pin.commit, ...pin.under));
    return isHere ? pin : undefined;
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
