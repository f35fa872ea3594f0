import { relative } from "node:path";
import { RULE_KEYS } from "../../../framework/access/rule.js";
import type { Host } from "../../../framework/hosts/host.js";
import { adviseForHosts } from "../../../framework/prompts/host-advice.js";
import type { InspectedItem, Logger, MCPServer } from "../../../index.js";
import type { LoadReport, Problem } from "../../../library/index.js";
import { findUnlistedRoles } from "../../../library/reader/publisher.js";
import { ModuleError } from "../errors.js";
import { loadServer } from "./load.js";

/** Loads a module and reports on it as `checkPrompts` does on a folder. Paths start from the current folder. */
export async function checkServerModule(file: string, hosts: readonly Host[] = []): Promise<LoadReport> {
  const report: LoadReport = { folders: [], prompts: [], skills: 0, components: [], problems: [], skipped: [] };
  const logged: Problem[] = [];
  try {
    const server = await loadServer(file, loggerInto(logged, relative(".", file)));
    report.problems = [...logged, ...moduleProblems(server, file), ...(await hostProblems(server, file, hosts))];
    report.prompts = server
      .inspect()
      .prompts.map(({ key, source }) => ({ name: key, file: relative(".", source?.file ?? file), dialect: "code" }));
    await server.close();
  } catch (error) {
    if (!(error instanceof ModuleError)) throw error;
    report.problems = [
      {
        id: "module-error",
        file: relative(".", error.file),
        line: error.line,
        severity: "error",
        message: error.message,
      },
    ];
  }
  return report;
}

/** Makes each warning or error a problem of `file`. That is how the faults in a folder that it loads come to light. */
function loggerInto(problems: Problem[], file: string): Logger {
  const collect =
    (severity: Problem["severity"]) =>
    (fields: object, message: string): void => {
      // `moduleProblems` reports a prompt's name, and knows its line.
      if (!("prompt" in Object(fields))) problems.push({ id: "module-log", file, line: 1, severity, message });
    };
  return { debug: () => {}, info: () => {}, warn: collect("warning"), error: collect("error") };
}

/** What registers without an error, yet cannot work as its author meant. `file` is the module. */
export function moduleProblems(server: MCPServer, file: string): Problem[] {
  const { prompts, tools, resources, resourceTemplates } = server.inspect();
  const problems: Problem[] = [];
  const warn = (id: Problem["id"], item: InspectedItem, message: string): void => {
    problems.push({ id, ...warningAt(item, file), message });
  };

  for (const prompt of prompts) {
    if (/\s/.test(prompt.key))
      warn("uncallable-name", prompt, `Hosts cut a slash command at a space, so they cannot call '${prompt.key}'.`);
  }
  for (const item of [...prompts, ...tools, ...resources, ...resourceTemplates]) {
    for (const complaint of findUnlistedRoles(server, item.rules))
      warn("unknown-role", item, `In '${item.key}', ${complaint}`);
    for (const rule of RULE_KEYS) {
      if (item[rule]?.length === 0)
        warn("empty-rule", item, `'${item.key}' has an empty list of ${rule}, which admits nobody.`);
    }
  }
  return problems;
}

async function hostProblems(server: MCPServer, file: string, hosts: readonly Host[]): Promise<Problem[]> {
  if (hosts.length === 0) return [];
  const { registry, settings } = server.internals;
  const inspected = server.inspect().prompts;
  const problems: Problem[] = [];
  for (const [index, prompt] of registry.everything().list("prompt").entries()) {
    for (const { id, message } of await adviseForHosts(prompt, hosts, !!settings.promptsAsTools)) {
      problems.push({ id, ...warningAt(inspected[index] as InspectedItem, file), message });
    }
  }
  return problems;
}

function warningAt({ source }: InspectedItem, file: string): Pick<Problem, "file" | "line" | "severity"> {
  return { file: relative(".", source?.file ?? file), line: source?.line ?? 1, severity: "warning" };
}
