import { join, resolve } from "node:path";
import type { Host } from "../../../framework/hosts/host.js";
import type { LoadReport } from "../../../library/index.js";
import { hostsIn } from "../flags/hosts.js";
import { targetKind } from "../target-kind.js";
import { writeAnnotation } from "../terminal/annotation.js";
import { note, paint, printJson, printLines, severityLabel } from "../terminal/output.js";
import { count, oneLine } from "../terminal/text.js";

interface CheckFlags {
  strict?: boolean;
  quiet?: boolean;
  json?: boolean;
  data?: string;
  for?: string[];
  format?: "text" | "github";
}

export async function check(path: string, flags: CheckFlags): Promise<number> {
  const hosts = flags.for ? hostsIn(flags.for) : [];
  const report = targetKind(path) === "module" ? await checkModule(path, hosts) : await checkFiles(path, hosts, flags);
  const errors = report.problems.filter(({ severity }) => severity === "error").length;
  const warnings = report.problems.length - errors;

  if (flags.json) await printJson(report);
  else {
    await printLines(flags.format === "github" ? report.problems.map(writeAnnotation) : describeReport(report, flags));
    note(
      `Checked ${count(report.prompts.length, "prompt")}: ${count(errors, "error")}, ${count(warnings, "warning")}.`,
    );
  }
  return errors > 0 || (flags.strict && warnings > 0) ? 1 : 0;
}

function describeReport({ skipped, problems }: LoadReport, { quiet }: CheckFlags): string[] {
  return [
    ...(quiet ? [] : skipped).map(({ file, reason }) => paint("dim", oneLine(`Passed over ${file}: ${reason}`))),
    ...problems.map(
      ({ id, file, line, severity, message }) =>
        `${oneLine(file)}:${line}: ${severityLabel(severity)} ${oneLine(message)} ${paint("dim", `[${id}]`)}`,
    ),
  ];
}

/** A folder's paths start from the current one, so that editors and CI can link them. */
async function checkFiles(path: string, hosts: readonly Host[], { data, for: ids }: CheckFlags): Promise<LoadReport> {
  const { checkLibrary } = await import("../../../library/check.js");
  const delivery = hosts.length > 0 ? await import("../../../delivery/hosts/advice.js") : undefined;
  const report = await checkLibrary(path, { data, hosts: ids, onProgress: note }, delivery?.deliveryAdviser(hosts));
  if (targetKind(path) === "git") return report;
  const fromHere = <T extends { file: string }>(item: T): T => ({ ...item, file: join(path, item.file) });
  return {
    ...report,
    folders: report.folders.map((folder) => join(path, folder)),
    prompts: report.prompts.map(fromHere),
    problems: report.problems.map(fromHere),
    skipped: report.skipped.map(fromHere),
  };
}

async function checkModule(path: string, hosts: readonly Host[]): Promise<LoadReport> {
  const { checkServerModule } = await import("../module/check.js");
  return checkServerModule(resolve(path), hosts);
}
