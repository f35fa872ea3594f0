// The release of the stable ref, and of each ref that its channels name. A fault leaves a ref with the release it had.

import { messageOf } from "../../framework/support/errors.js";
import type { Logger } from "../../framework/support/logger.js";
import type { ReleaseReport } from "../formats/report.js";
import type { ReadOptions } from "../reader/library.js";
import type { ChannelSpec } from "../reader/manifest/manifest.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import { Finder, type Search } from "./finder.js";
import { deleteRecord, type Pin, pinOf, readRecord, writeRecord } from "./record.js";
import type { Replicas } from "./replicas.js";
import type { Tips } from "./tips.js";

export class Releases {
  /** The stable one. */
  readonly ref: string;
  replicas: Replicas | undefined;
  readonly #mirror: Mirror;
  readonly #finder: Finder;
  readonly #logger: Logger;
  /** By ref. */
  readonly #searches = new Map<string, Search>();
  readonly #recorded = new Map<string, string>();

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

  get stable(): Snapshot | undefined {
    return this.of(this.ref);
  }

  get channels(): [name: string, spec: ChannelSpec][] {
    return Object.entries(this.stable?.origin.manifest?.channels ?? {});
  }

  get report(): ReleaseReport {
    const searches = [...this.#searches.values()];
    return {
      ref: this.ref,
      commit: this.stable?.library.commit,
      channels: this.channels.map(([name, { ref }]) => ({ name, ref, commit: this.of(ref)?.library.commit })),
      passedOver: searches.flatMap(({ passedOver }) => passedOver),
      faults: [...this.tips.failures.values(), ...searches.flatMap(({ fault }) => fault ?? [])],
    };
  }

  of(ref: string): Snapshot | undefined {
    return this.#searches.get(ref)?.release;
  }

  findStable(): Promise<void> {
    return this.#find(this.ref);
  }

  async findChannels(): Promise<void> {
    const refs = new Set([this.ref, ...this.channels.map(([, { ref }]) => ref)]);
    for (const ref of this.#searches.keys()) if (!refs.has(ref)) this.#searches.delete(ref);
    await this.tips.keepOnly(refs);
    // One after another, so that each can share what those before it have compiled.
    for (const ref of refs) if (ref !== this.ref) await this.#find(ref);
  }

  /** Of the refs' tips, and of the git sources that move by themselves. */
  tellReplicas(): void {
    const unlocked = [...this.#searches.values()].flatMap(({ release }) => [
      ...(release?.origin.unlocked.values() ?? []),
    ]);
    if (this.tips.areCurrent) this.replicas?.tell([this.tips.key, ...unlocked.sort()].join());
  }

  /** Says whether there was anything new to record. */
  async record(): Promise<boolean> {
    let isNew = false;
    for (const ref of [...this.#recorded.keys()].filter((each) => !this.of(each))) {
      this.#recorded.delete(ref);
      this.replicas?.share(ref, null);
      deleteRecord(this.#mirror, ref);
    }
    for (const [ref, { release, fault }] of this.#searches) {
      if (!release) continue;
      const pin = pinOf(release);
      if (!fault && this.tips.areCurrent) this.replicas?.share(ref, pin);
      if (this.#recorded.get(ref) === JSON.stringify(pin)) continue;
      this.#recorded.set(ref, JSON.stringify(pin));
      await writeRecord(this.#mirror, ref, pin);
      isNew = true;
    }
    return isNew;
  }

  async #find(ref: string): Promise<void> {
    const tip = await this.tips.of(ref);
    if (!tip) return void this.#searches.delete(ref);
    const before = this.#searches.get(ref);
    const served = [...new Set([before, ...this.#searches.values()].flatMap((search) => search?.release ?? []))];
    const search = await this.#finder.search(ref, tip, served);
    if (search.fault) {
      if (search.fault !== before?.fault) this.#logger.error({ ref, reason: search.fault }, "Found no release");
      search.release = await this.#lastKnown(ref, before?.release, served);
    }
    this.#searches.set(ref, search);
  }

  /** That of the other replicas comes first, so that they agree. */
  async #lastKnown(ref: string, own: Snapshot | undefined, served: Snapshot[]): Promise<Snapshot | undefined> {
    const restore = async (pin: Pin | undefined): Promise<Snapshot | undefined> => {
      if (own && JSON.stringify(pin) === JSON.stringify(pinOf(own))) return own;
      return pin && this.#finder.restore(pin, served);
    };
    return (await restore(await this.replicas?.pinOf(ref))) ?? own ?? restore(this.#readRecord(ref));
  }

  #readRecord(ref: string): Pin | undefined {
    try {
      return readRecord(this.#mirror, ref);
    } catch (error) {
      return void this.#logger.warn({ ref, reason: messageOf(error) }, "Could not read the record of the last release");
    }
  }
}
