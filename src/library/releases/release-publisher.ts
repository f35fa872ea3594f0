// Gives a server the stable release and those of its channels, in one step.

import type { Library } from "../../framework/sources/library.js";
import { STABLE } from "../../framework/sources/published.js";
import type { MCPServer } from "../../index.js";
import type { LoadReport, ReleaseReport } from "../formats/report.js";
import { Publisher } from "../reader/publisher.js";
import type { Lineup } from "./releases.js";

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
      // What a server starts with is no news.
      const isNews = this.report.release !== undefined;
      this.#publisher.publish(lineup.stable, lineup.channels);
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
    const serving = (channel: string, { commit }: Library): void =>
      logger.info({ channel, commit }, "Serving a release");
    if (isNews && stable !== before?.stable) serving(STABLE, stable.library);
    for (const { name: channel, library } of channels) {
      const earlier = before?.channels.find(({ name }) => name === channel)?.library;
      if (isNews && library && library.commit !== earlier?.commit) serving(channel, library);
      if (!library && earlier) logger.info({ channel }, "The channel gets the stable release");
    }
  }
}
