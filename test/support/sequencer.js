import { BaseSequencer } from "vitest/node";

/** These start git all the time. A start copies its parent, so it is cheapest while the workers are still small. */
const GIT = /\/test\/(?:access|releases|review|marketplace)\//;
/** These wait for real timers, or drive browsers and replicas. */
const LONG = /\/test\/(?:runtimes|cluster|catalogue|playground)\/|\/footprint\.test/;

const rankOf = ({ moduleId }) => (GIT.test(moduleId) ? 0 : LONG.test(moduleId) ? 1 : 2);

/** Begins with the long files, so that no core is idle at the end. With no earlier run, Vitest goes by size alone. */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}
