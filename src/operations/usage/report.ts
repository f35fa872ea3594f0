import { messageOf } from "../../framework/support/errors.js";
import { ensured } from "../../framework/support/maps.js";
import { Counts } from "./counts.js";
import { firstOfLast } from "./days.js";
import type { Deliveries } from "./deliveries.js";
import type { Ledger } from "./ledger.js";
import { PeopleSample } from "./people.js";
import type { Subject, Subjects } from "./subjects.js";
import { MOST_HOSTS, MOST_VERSIONS, type SubjectName, Tally } from "./tally.js";
import { RETENTION_DAYS, type UsageReport, type UsageRow, verdictSince } from "./types.js";

const MOST_WARNINGS = 10;

/** One row, while it is added up. */
class Sum {
  readonly tally: Tally;
  readonly byDay = new Counts();
  lastUsed = 0;

  constructor(
    identity: SubjectName,
    /** Null unless it is served. */
    readonly version: string | null,
    readonly lastUnreported = 0,
  ) {
    this.tally = new Tally(identity);
  }

  row(from: string): UsageRow {
    const { identity, count, people, byHost, byVersion } = this.tally;
    const times = { lastUsed: timeText(this.lastUsed), lastUnreported: timeText(this.lastUnreported) };
    return {
      name: identity.name,
      kind: identity.kind,
      count,
      users: people.count,
      use: verdictSince(Date.parse(from), times),
      ...times,
      byHost: byHost.largest(MOST_HOSTS),
      byVersion: byVersion.largest(MOST_VERSIONS),
      byDay: Object.fromEntries(this.byDay),
      version: this.version,
      isServed: this.version !== null,
    };
  }
}

function timeText(time: number): string | null {
  return time ? new Date(time).toISOString() : null;
}

/** Adds up the last `days` days. */
export async function reportOn(
  ledger: Ledger,
  deliveries: Deliveries,
  subjects: Subjects,
  days: number,
): Promise<UsageReport> {
  const from = firstOfLast(days);
  const to = firstOfLast(1);
  const warnings: string[] = [];
  const unreported = await deliveries.lastUnreported().catch((error) => {
    warnings.push(`It is not known which hosts report their use. ${messageOf(error)}`);
  });
  const lastUnreported = ({ file }: Subject): number | undefined =>
    file && (unreported ? unreported.get(file.startedAs, file.source) : Date.now());
  const sums = new Map(
    subjects.all().map((each) => [each.fullName, new Sum(each, each.version, lastUnreported(each))]),
  );
  // A prompt keeps its figures when its file moves, and when it is renamed with an alias.
  const sumFor = (identity: SubjectName): Sum =>
    sums.get(identity.fullName) ??
    ensured(sums, (subjects.named(identity) ?? identity).fullName, () => new Sum(identity, null));

  const byDay = new Counts();
  const byHost = new Counts();
  const people = new PeopleSample();
  let since: string | null = null;
  for await (const { day, tallies } of ledger.parts((warning) => warnings.push(warning))) {
    since ??= day;
    for (const tally of tallies) {
      const sum = sumFor(tally);
      sum.lastUsed = Math.max(sum.lastUsed, tally.lastUsed);
      if (day < from) continue;
      sum.tally.addAll(tally);
      sum.byDay.add(day, tally.count);
      byDay.add(day, tally.count);
      byHost.addAll(tally.byHost);
      people.addAll(tally.people);
    }
  }

  const rows = [...sums.values()].map((sum) => sum.row(from)).filter(({ isServed, count }) => isServed || count > 0);
  return {
    from,
    to,
    since,
    retentionDays: RETENTION_DAYS,
    count: rows.reduce((total, { count }) => total + count, 0),
    users: people.count,
    byDay: Object.fromEntries(byDay),
    byHost: byHost.largest(MOST_HOSTS),
    rows: rows.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1)),
    warnings: warnings.slice(0, MOST_WARNINGS),
  };
}
