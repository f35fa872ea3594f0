import { isServerUrl } from "../../../framework/client/server-url.js";
import { ErrorCode, MCPError } from "../../../framework/protocol/errors.js";
import { describeProblem } from "../../../library/formats/report.js";
import {
  type Breakdown,
  type LibraryStatus,
  PEOPLE_METHOD,
  type PersonRow,
  STATUS_METHOD,
  USAGE_METHOD,
  type UsageReport,
  type UsageRow,
  verdictSince,
} from "../../../operations/usage/types.js";
import { remoteClient } from "../client.js";
import { UsageError } from "../errors.js";
import { complain, note, printJson, printLines } from "../terminal/output.js";
import { table } from "../terminal/table.js";
import { count, oneLine } from "../terminal/text.js";

export interface UsageFlags {
  /** In milliseconds. */
  unused?: number;
  days?: number;
  status?: boolean;
  people?: boolean;
  json?: boolean;
}

const SHOWN_PER_CELL = 3;
const SHORT_DIGEST = 8;
const SHORT_COMMIT = 12;

export async function usage(url: string, flags: UsageFlags): Promise<number> {
  if (!isServerUrl(url)) throw new UsageError("Give a running server's URL, such as https://prompts.example.com/mcp.");
  const client = await remoteClient(url, {});
  try {
    await client.discover();
    const status = await client.request<LibraryStatus>(STATUS_METHOD);
    if (flags.status) await (flags.json ? printJson(status) : printLines(describeStatus(status)));
    else if (flags.people) await showPeople(await client.request(PEOPLE_METHOD, { days: flags.days }), flags);
    else await showRows(await client.request(USAGE_METHOD, { days: flags.days }), status, flags);
    return 0;
  } catch (error) {
    if (!(error instanceof MCPError) || error.code !== ErrorCode.MethodNotFound) throw error;
    throw new Error("That server gives no usage figures. Start it with --data and --admin-roles.");
  } finally {
    await client.close();
  }
}

async function showRows(report: UsageReport, { problems }: LibraryStatus, { unused, json }: UsageFlags): Promise<void> {
  const cutOff = unused === undefined ? undefined : Date.now() - unused;
  const judged = report.rows.map((row) => (cutOff === undefined ? row : { ...row, use: verdictSince(cutOff, row) }));
  const rows = cutOff === undefined ? judged : judged.filter(({ isServed, use }) => isServed && use === "unused");
  const unknown = judged.filter(({ use }) => use === "unknown").length;
  if (json) await printJson(rows);
  else if (rows.length > 0) await printLines(usageTable(rows));
  else note(cutOff === undefined ? "The server has no prompts." : "Nothing is known to be unused in that time.");

  note(`${count(report.count, "use")} by ${count(report.users, "known user")}, from ${report.from} to ${report.to}.`);
  if (unknown > 0) {
    note(`The use of ${count(unknown, "item")} is unknown, since hosts have had the files and do not report.`);
  }
  if (problems.length > 0) note(`The library has ${count(problems.length, "problem")}. --status lists them.`);
  for (const warning of report.warnings) complain("warning", warning);
  if (cutOff !== undefined && (report.since === null || Date.parse(report.since) > cutOff)) {
    complain("warning", `There are no figures ${report.since ? `from before ${report.since}` : "yet"}.`);
  }
}

async function showPeople({ rows }: { rows: PersonRow[] }, { days, json }: UsageFlags): Promise<void> {
  if (json) await printJson(rows);
  else if (rows.length > 0) await printLines(days === undefined ? peopleTable(rows) : holdingsTable(rows));
  else note("No delivery to a known person is on record.");
  const behind = rows.filter(({ isCurrent }) => !isCurrent).length;
  if (rows.length > 0) note(`${behind} of ${count(rows.length, "host")} behind. Times are in UTC.`);
}

function peopleTable(rows: PersonRow[]): string[] {
  const cells = rows.map((row) => [
    row.user,
    row.host,
    ...releaseCells(row),
    row.isCurrent ? "yes" : "no",
    shortTime(row.lastSeen),
  ]);
  return table(["USER", "HOST", "COMMIT", "CHANNEL", "CURRENT", "LAST SEEN"], cells);
}

function holdingsTable(rows: PersonRow[]): string[] {
  const cells = rows.flatMap(({ user, host, had = [] }) =>
    had.map((holding) => [user, host, ...releaseCells(holding), shortTime(holding.from), shortTime(holding.to)]),
  );
  return table(["USER", "HOST", "COMMIT", "CHANNEL", "FROM", "LAST SEEN"], cells);
}

function releaseCells({ commit, channel }: Pick<PersonRow, "commit" | "channel">): string[] {
  return [commit?.slice(0, SHORT_COMMIT) ?? "-", channel ?? "key removed"];
}

function shortTime(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

function usageTable(rows: UsageRow[]): string[] {
  const cells = rows.map((row) => [
    row.name,
    row.isServed ? row.kind : "removed",
    ...(row.use === "unknown" ? ["unknown", "-"] : [String(row.count), String(row.users)]),
    row.lastUsed?.slice(0, 10) ?? "-",
    describeLargest(row.byHost),
    describeLargest(row.byVersion),
  ]);
  const headings = ["NAME", "KIND", "COUNT", "USERS", "LAST USED", "HOSTS", "VERSIONS"];
  return table(headings, cells);
}

function describeLargest(breakdown: Breakdown): string {
  const entries = Object.entries(breakdown).sort(([, a], [, b]) => b - a);
  const shown = entries.slice(0, SHOWN_PER_CELL).map(([key, uses]) => `${withShortDigest(key)} ${uses}`);
  return [...shown, ...(entries.length > shown.length ? ["…"] : [])].join(", ");
}

function withShortDigest(key: string): string {
  return /^sha256:(\w+)/.exec(key)?.[1]?.slice(0, SHORT_DIGEST) ?? key;
}

function describeStatus({ isReady, prompts, skills, releases, problems }: LibraryStatus): string[] {
  const lines = [
    isReady ? `Serving ${count(prompts, "prompt")} and ${count(skills, "skill")}.` : "No library is being served yet.",
    ...releases.flatMap(({ channel, commit }) => (commit ? `The channel ${channel} is at commit ${commit}.` : [])),
    ...problems.map((problem) => `${problem.severity}: ${describeProblem(problem)} [${problem.id}]`),
  ];
  return lines.map(oneLine);
}
