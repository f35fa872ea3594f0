import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { hostSettings, shellWord } from "../../../framework/hosts/settings.js";
import { codeOf } from "../../../framework/support/errors.js";
import { checkPrompts } from "../../../library/index.js";
import { MANIFEST } from "../../../library/reader/manifest/manifest.js";
import { git } from "../../../library/trees/git/command.js";
import { serveCommand } from "../installation.js";
import { STARTER_FILES, starterManifest } from "../starter.js";
import { folderName } from "../target.js";
import { paint, printLines } from "../terminal/output.js";
import { count, harmless } from "../terminal/text.js";
import { WORKFLOW_PATH, workflowFor } from "../workflow.js";

export async function init(folder: string): Promise<number> {
  await mkdir(folder, { recursive: true }).catch((error) => {
    throw codeOf(error) === "EEXIST" ? new Error(`'${folder}' is a file, not a folder.`) : error;
  });
  const { prompts, folders } = await checkPrompts(folder);
  const outcome =
    prompts.length > 0
      ? [`${folder} already holds ${count(prompts.length, "prompt")}, so nothing was written.`]
      : await writeNew(await starterFiles(folder, folders[0] ?? ""));

  const settings = hostSettings(serveCommand(folder), folderName(folder));
  await printLines([
    ...outcome.map(harmless),
    "",
    paint("bold", "Try it"),
    ...["dev", "test"].map((command) => harmless(`cuecard ${command} ${shellWord(folder)}`)),
    ...settings.flatMap(({ host, where, text }) => ["", `${paint("bold", host)}: ${where}`, harmless(text)]),
  ]);
  return 0;
}

/** Each file's path and text. `promptFolder` is the part of `folder` that is read. */
async function starterFiles(folder: string, promptFolder: string): Promise<[string, string][]> {
  // GitHub looks for workflows at a repository's top. A folder that is in none may become one.
  const place = await git(["-C", folder, "rev-parse", "--show-toplevel", "--show-prefix"]).catch(() => "");
  const [top, inside] = place.split("\n");
  return [
    ...Object.entries(STARTER_FILES).map(([name, text]): [string, string] => [join(folder, promptFolder, name), text]),
    [join(folder, MANIFEST), starterManifest(folderName(folder))],
    [join(top && inside ? relative(".", top) : folder, WORKFLOW_PATH), workflowFor(inside?.slice(0, -1) ?? "")],
  ];
}

async function writeNew(files: [string, string][]): Promise<string[]> {
  const lines: string[] = [];
  for (const [file, text] of files) {
    await mkdir(dirname(file), { recursive: true });
    try {
      await writeFile(file, text, { flag: "wx" });
      lines.push(`Wrote ${file}`);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      lines.push(`Kept ${file}`);
    }
  }
  return lines;
}
