// Serves the releases of a git URL: reads them once, and then at each poll or word from another replica.

import { messageOf } from "../../framework/support/errors.js";
import { type Logger, loggerOf } from "../../framework/support/logger.js";
import { later, type Timer } from "../../framework/support/timers.js";
import type { MCPServer } from "../../index.js";
import type { LoadReport } from "../formats/report.js";
import type { ReadOptions } from "../reader/library.js";
import type { Manifest } from "../reader/manifest/manifest.js";
import { Mirror } from "../trees/git/mirror.js";
import { parseGitTarget } from "../trees/git/remote.js";
import { ReleasePublisher } from "./release-publisher.js";
import { type Lineup, Releases } from "./releases.js";
import { type ClusterParts, Replicas } from "./replicas.js";
import { Tips } from "./tips.js";

interface FollowOptions {
  /** Without it, the releases are read once. */
  pollMs?: number;
  onReload?: (report: LoadReport) => void;
}

/** While nothing is served, the remote is asked at least this often. */
const RETRY_MS = 5000;
/** Each failure of the remote doubles the wait, up to this many times, and no further than `LONGEST_BACK_OFF_MS`. */
const MOST_DOUBLINGS = 4;
const LONGEST_BACK_OFF_MS = 10 * 60_000;

export class Follower {
  /** The URL, without its credential. */
  readonly location: string;
  readonly #mirror: Mirror;
  readonly #releases: Releases;
  readonly #options: FollowOptions;
  readonly #closed = new AbortController();
  /** The first reading comes before the server, which takes its name from the manifest. */
  readonly #earlyLines: ((logger: Logger) => void)[] = [];
  readonly #logger = loggerOf((level, fields, message) => {
    if (this.#closed.signal.aborted) return;
    if (this.#server) this.#server.logger[level](fields, message);
    else this.#earlyLines.push((logger) => logger[level](fields, message));
  });
  #server: MCPServer | undefined;
  #publisher: ReleasePublisher | undefined;
  #lineup: Lineup | undefined;
  #running: Promise<void> | undefined;
  #isDue = false;
  #failuresInARow = 0;
  #tidying: Promise<void> | undefined;
  #timer: Timer | undefined;

  constructor(target: string, reading: ReadOptions, options: FollowOptions) {
    const { remote, ref } = parseGitTarget(target);
    // Once something is served, nobody is waiting for a fetch.
    const onProgress = (line: string): void => {
      if (!this.#lineup) reading.onProgress?.(line);
    };
    const settings = { ...reading, onProgress, signal: this.#closed.signal };
    this.location = remote.shown;
    this.#mirror = new Mirror(remote, settings);
    const tips = new Tips(this.#mirror, ref, this.#logger, options.pollMs !== undefined);
    this.#releases = new Releases(this.#mirror, tips, settings, this.#logger);
    this.#options = options;
  }

  get manifest(): Manifest | undefined {
    return this.#lineup?.stable.origin.manifest;
  }

  /** Why nothing is served. */
  get fault(): string | undefined {
    return this.#lineup ? undefined : this.#releases.report.faults.join("; ") || "the release could not be read";
  }

  /** Asks the remote, and serves what it finds. If that is under way, it is done once more. Never rejects. */
  poll(): Promise<void> {
    this.#isDue = this.#running !== undefined;
    if (this.#closed.signal.aborted) return Promise.resolve();
    clearTimeout(this.#timer);
    this.#running ??= this.#update()
      .catch((error) => this.#logger.warn({ reason: messageOf(error) }, "Could not update the release"))
      .finally(() => {
        this.#running = undefined;
        this.#schedule();
      });
    return this.#running;
  }

  serveOn(server: MCPServer): { readonly report: LoadReport } {
    const isLive = this.#options.pollMs !== undefined;
    this.#server = server;
    for (const write of this.#earlyLines.splice(0)) write(server.logger);
    this.#publisher = new ReleasePublisher(server, this.location, isLive);
    // A first release whose channels are still being read is not served yet.
    const { report } = this.#releases;
    this.#publisher.publish(this.#lineup, this.#lineup ? report : { ...report, commit: undefined });
    server.onClose(() => this.close());
    if (!isLive) void this.close();
    else server.internals.whenServing((parts) => parts.bus.hasOthers && this.#join(parts));
    return this.#publisher;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    clearTimeout(this.#timer);
    await this.#running;
    await this.#tidying;
  }

  /** A replica that has just started may have seen more than the others, or may need their help. */
  #join(parts: ClusterParts): void {
    const releases = this.#releases;
    releases.replicas = new Replicas(`${this.location}#${releases.ref}`, parts, () => void this.poll());
    void this.poll();
  }

  async #update(): Promise<void> {
    const releases = this.#releases;
    await releases.tips.refresh();
    releases.tellReplicas();
    await releases.findStable();
    const isNew = await releases.record();
    // Stable and its channels change in one step, but a revert must not wait for a channel's slow git source.
    await releases.findChannels(() => this.#lineup && this.#publish());
    this.#publish();
    releases.tellReplicas();
    if (isNew && this.#options.pollMs !== undefined) this.#tidy();
  }

  #publish(): void {
    const { lineup } = this.#releases;
    if (this.#closed.signal.aborted) return;
    this.#lineup = lineup;
    if (this.#publisher?.publish(lineup, this.#releases.report)) this.#options.onReload?.(this.#publisher.report);
  }

  /** Beside the polls, since it can take seconds. */
  #tidy(): void {
    this.#tidying ??= this.#mirror
      .tidy()
      .catch((error) => this.#logger.warn({ reason: messageOf(error) }, "Could not pack git's copy"))
      .finally(() => {
        this.#tidying = undefined;
      });
  }

  #schedule(): void {
    const { pollMs } = this.#options;
    if (pollMs === undefined || this.#closed.signal.aborted) return;
    const { tips, ref } = this.#releases;
    this.#failuresInARow = tips.failures.has(ref) ? this.#failuresInARow + 1 : 0;
    const usual = this.#lineup ? pollMs : Math.min(pollMs, RETRY_MS);
    const doublings = Math.min(Math.max(this.#failuresInARow - 1, 0), MOST_DOUBLINGS);
    const backedOff = Math.max(usual, Math.min(usual * 2 ** doublings, LONGEST_BACK_OFF_MS));
    const delay = this.#isDue || tips.mayBeBehind ? 0 : backedOff;
    // Like the watch of a folder, it keeps the process alive.
    this.#timer = later(delay, () => void this.poll()).ref();
  }
}
