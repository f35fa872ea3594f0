import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Command, Option } from "commander";
import type { UsageFlags } from "./commands/usage.js";
import { addCallerFlags } from "./flags/caller.js";
import { addKeysCommands } from "./flags/keys.js";
import { addServeFlags } from "./flags/serve.js";
import { duration, list as names, port, positive, repeated } from "./flags/values.js";
import { installation, installationFor } from "./installation.js";
import { isModulePath } from "./target-kind.js";
import { complain, exit, reserveStdout } from "./terminal/output.js";

// Each command's code is loaded only when it runs. It resolves to the exit code, or to nothing while a server goes on.
const runners = {
  serve: async () => (await import("./commands/serve.js")).serve,
  dev: async () => (await import("./dev/index.js")).runDev,
  list: async () => (await import("./commands/list.js")).list,
  get: async () => (await import("./commands/get.js")).get,
  complete: async () => (await import("./commands/complete.js")).complete,
  update: async () => (await import("./commands/update.js")).update,
  upgrade: async () => (await import("./commands/upgrade.js")).upgrade,
  check: async () => (await import("./commands/check.js")).check,
  test: async () => (await import("./commands/test.js")).test,
  diff: async () => (await import("./commands/diff.js")).diff,
  sync: async () => (await import("./commands/sync.js")).sync,
  export: async () => (await import("./commands/export.js")).exportLibrary,
};

const TARGETS = "a folder of prompt files, a git URL (git+https://…#ref), or a module that exports a server by default";
const TARGETS_OR_SERVER = `a running server's URL, ${TARGETS}`;

export const program = new Command("cuecard")
  .description("Serve a folder of prompts, or a server module, to every MCP host.")
  .version(installation.version)
  .exitOverride()
  .configureOutput({ outputError: (text) => complain("error", text.replace(/^error: /, "")) })
  .configureHelp({ subcommandTerm: (command) => command.name() });

examples(program, "init prompts", "dev prompts", "get prompts review focus=style", "serve prompts", "serve --help");

const serve = onTarget("serve", "Serve over stdio, or over HTTP with --http");
addServeFlags(serve);
examples(
  serve,
  "serve prompts --roles engineer",
  "serve server.ts --port 8080",
  "serve prompts --http --host 0.0.0.0 \\\n    --oauth-issuer https://id.example.com \\\n    --oauth-resource https://prompts.example.com/mcp",
);

const dev = onTarget("dev", "Open the playground, which redraws on every save")
  .option("--port <number>", "the port; 0 picks a free one", port)
  .option("--no-open", "do not open a browser");
examples(dev, "dev prompts", "dev server.ts --port 4000 --no-open");

const list = onTarget("list", "List the prompts", TARGETS_OR_SERVER).option("--json", "print the prompts/list result");
examples(addCallerFlags(list), "list prompts", "list server.ts --roles sre --json");

const get = onTarget("get", "Print a prompt", TARGETS_OR_SERVER)
  .argument("<name>", "the prompt")
  .argument("[key=value...]", "its arguments; key=@FILE reads a file, key=@- reads stdin, and key=@@x is the text @x")
  .option("--json", "print the prompts/get result");
examples(
  addCallerFlags(get),
  "get prompts review focus=security diff=@change.patch",
  "get prompts review diff=@- < change.patch",
);

const complete = onTarget("complete", "Suggest values for an argument", TARGETS_OR_SERVER)
  .argument("<name>", "the prompt")
  .argument("<argument>", "the argument to complete")
  .argument("[typed]", "what has been typed so far")
  .option("--with <key=value>", "the value of another argument (repeatable)", repeated)
  .option("--json", "print the completion/complete result");
examples(
  addCallerFlags(complete),
  "complete prompts review focus se",
  "complete server.ts deploy cluster --with region=eu",
);

const check = onTarget("check", "Find problems; exit 1 on errors")
  .option("--strict", "exit 1 on warnings too")
  .option("--for <hosts>", "add those hosts' limits, such as gemini,codex", names)
  .option("--quiet", "leave out the files that were passed over")
  .option("--json", "print the whole report")
  .addOption(
    new Option("--format <format>", "github annotates a pull request").choices(["text", "github"]).conflicts("json"),
  );
examples(check, "check prompts --strict", "check prompts --format github");

const test = onTarget("test", "Run each *.test.yaml; exit 1 on a failure").option(
  "--update",
  "write the snapshots, and remove those that no case has",
);
examples(test, "test prompts", "test prompts --update", "test server.ts");

const diff = onTarget("diff", "Compare what is served with a git revision", "a folder in a git repository")
  .argument("<base>", "the revision, such as main or HEAD~1")
  .addOption(new Option("--format <format>", "markdown suits a pull request").choices(["text", "markdown", "json"]))
  .option("--fail-on <list>", "runs, access, breaking: exit 1 for such a change", names);
examples(diff, "diff prompts main", "diff prompts HEAD~1 --format markdown --fail-on runs,access,breaking");

const update = onTarget("update", "Lock each git source at its newest commit", "a folder with a cuecard.yaml").argument(
  "[source]",
  "only this source",
);
examples(update, "update prompts", "update prompts vendor");

examples(onTarget("upgrade", "Bring an older library under today's rules of access", "its folder"), "upgrade prompts");

const usage = program
  .command("usage")
  .description("Show an admin what is used on a running server")
  .argument("<url>", "the server; CUECARD_TOKEN holds a token or key")
  .option("--unused <time>", "only what nobody has used for this long, such as 30d", duration)
  .option("--days <number>", "count only the last days (default: all 90)", positive)
  .addOption(
    new Option("--people", "show which commit each person's hosts have instead").conflicts(["unused", "status"]),
  )
  .addOption(new Option("--status", "show the release and the problems instead").conflicts(["unused", "days"]))
  .option("--json", "print JSON")
  .action(async (url: string, flags: UsageFlags) =>
    exit(await (await import("./commands/usage.js")).usage(url, flags)),
  );
examples(usage, "usage https://prompts.example.com/mcp", "usage https://prompts.example.com/mcp --unused 30d --json");

const keys = program.command("keys").description("Add, list and remove the keys that serve --keys takes");
addKeysCommands(keys);
examples(keys, "keys add ci --keys keys.json --roles engineer", "keys remove ci --keys keys.json");

const sync = onTarget("sync", "Write a library into the hosts' own folders", TARGETS_OR_SERVER)
  .option(
    "--for <hosts>",
    "claude, codex, copilot, cursor, gemini, opencode or vscode (default: those on this machine)",
    names,
  )
  .addOption(
    new Option("--scope <scope>", "the home folder, or the current one").choices(["user", "project"]).default("user"),
  )
  .option("--with <sources>", "also these optional sources, from now on", names)
  .option("--without <sources>", "no longer these", names)
  .option("--check", "write nothing; exit 1 if anything would change")
  .addOption(new Option("--watch", "stay, and follow the library").conflicts(["check", "remove"]))
  .addOption(new Option("--remove", "take away all that this target has written").conflicts(["with", "without"]));
examples(
  addCallerFlags(sync),
  "sync https://prompts.example.com/mcp",
  "sync git+https://example.com/prompts.git --for claude,codex --roles engineer",
  "sync prompts --scope project --check",
);

const exporting = onTarget("export", "Write a host's marketplace into a folder", TARGETS_OR_SERVER)
  .argument("<folder>", "where to write it")
  .requiredOption("--for <host>", "claude, codex, copilot, gemini or opencode", names)
  .option("--with <sources>", "for gemini and opencode: the optional sources to add", names);
examples(addCallerFlags(exporting), "export prompts ../acme-plugins --for claude --roles engineer");

program
  .command("init")
  .description("Write a starter library and show how to connect")
  .argument("[folder]", "where to write it", "prompts")
  .action(async (folder: string) => exit(await (await import("./commands/init.js")).init(folder)));

function onTarget(name: keyof typeof runners, description: string, targets = TARGETS): Command {
  return program
    .command(name)
    .description(description)
    .argument("<target>", targets)
    .option("--data <dir>", "keeps git's copies (default: ~/.cache/cuecard), usage figures and personal keys")
    .action(async (target: string, ...rest: unknown[]) => {
      // A module's server belongs to the copy of the package that it imports, so that copy's command takes over.
      const own = isModulePath(target) ? installationFor(resolve(target)) : undefined;
      if (own && own.script !== installation.script) return import(pathToFileURL(own.script).href);
      reserveStdout();
      const code: unknown = await Reflect.apply(await runners[name](), undefined, [target, ...rest]);
      if (typeof code === "number") await exit(code);
    });
}

function examples(command: Command, ...lines: string[]): void {
  command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  cuecard ${line}`).join("\n")}`);
}
