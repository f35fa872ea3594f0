// Gives a server the stable release and those of its channels, in one step.

import { type Audience, STABLE } from "../../framework/sources/published.js";
import type { MCPServer } from "../../index.js";
import type { LoadReport, ReleaseReport } from "../formats/report.js";
import { Publisher } from "../reader/publisher.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { Mirror } from "../trees/git/mirror.js";
import { type Restricted, rulesOf } from "./channel-rules.js";
import type { Releases } from "./releases.js";

/** All that is served at one time. */
export interface Lineup {
  readonly stable: Snapshot;
  /** A channel whose ref has no release gets the stable one. */
  readonly channels: (Audience & Restricted & { release: Snapshot | undefined })[];
}

const MOST_NOTES = 20;

/** `earlier` itself, if nothing has changed since. */
export async function lineupOf(releases: Releases, mirror: Mirror, earlier?: Lineup): Promise<Lineup | undefined> {
  const { stable } = releases;
  if (!stable) return undefined;
  const wanted = releases.channels.map(([name, { ref, ...audience }]) => ({
    name,
    ...audience,
    release: releases.of(ref),
  }));
  const isSame =
    stable === earlier?.stable && wanted.every(({ release }, at) => release === earlier.channels[at]?.release);
  if (isSame) return earlier;
  const restrict = rulesOf(stable, mirror);
  const channels: Lineup["channels"] = [];
  for (const channel of wanted) channels.push({ ...channel, ...(await restrict(channel.release ?? stable)) });
  return { stable, channels };
}

export class ReleasePublisher {
  readonly #server: MCPServer;
  readonly #publisher: Publisher;
  #lineup: Lineup | undefined;
  #onFirstRelease: (() => void) | undefined;

  constructor(server: MCPServer, location: string, isLive: boolean) {
    this.#server = server;
    this.#publisher = new Publisher(server, location, isLive);
    this.#onFirstRelease = server.internals.awaitLibrary();
    // Clients learn a server's extensions when they connect, which may be before the first release.
    server.internals.publish(this.#publisher, { sources: [] }, { isLive });
  }

  get report(): LoadReport {
    return this.#publisher.report;
  }

  /** Says whether anything has changed. */
  publish(lineup: Lineup | undefined, release: ReleaseReport): boolean {
    const hasChanged = lineup !== this.#lineup || JSON.stringify(release) !== JSON.stringify(this.report.release);
    if (lineup && lineup !== this.#lineup) {
      const channels = lineup.channels.map(({ release, notes, library, ...audience }) => ({
        ...audience,
        library: release && library,
      }));
      // What a server starts with is no news.
      const isNews = this.report.release !== undefined;
      this.#publisher.publish(lineup.stable, channels);
      this.#onFirstRelease?.();
      this.#onFirstRelease = undefined;
      this.#log(lineup, this.#lineup, isNews);
      this.#lineup = lineup;
    }
    this.report.release = release;
    return hasChanged;
  }

  #log({ stable, channels }: Lineup, before: Lineup | undefined, isNews: boolean): void {
    const { logger } = this.#server;
    const serving = (channel: string, { library: { commit } }: Snapshot): void =>
      logger.info({ channel, commit }, "Serving a release");
    if (isNews && stable !== before?.stable) serving(STABLE, stable);
    for (const { name: channel, release, notes } of channels) {
      const earlier = before?.channels.find(({ name }) => name === channel);
      if (isNews && release && release !== earlier?.release) serving(channel, release);
      if (!release && earlier?.release) logger.info({ channel }, "The channel has no release, so it gets stable");
      const known = new Set(earlier?.notes);
      const fresh = notes.filter((note) => !known.has(note));
      if (fresh.length === 0) continue;
      const fields = { channel, files: fresh.length, notes: fresh.slice(0, MOST_NOTES) };
      logger.warn(fields, "Rules of the stable release hold for files that lack them in a channel");
    }
  }
}
