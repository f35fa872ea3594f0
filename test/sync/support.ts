import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { machine } from "../client/support.js";

export const digestOf = (content) => `sha256:${createHash("sha256").update(content).digest("hex")}`;

export const skill = (name, body = "Do it.", header = "") =>
  `---\nname: ${name}\ndescription: About ${name}\n${header}---\n${body}\n`;

/** Each file under `folder` with its text, and each link with where it leads. */
export function filesIn(folder, prefix = "") {
  const files = {};
  for (const entry of existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) Object.assign(files, filesIn(path, `${prefix}${entry.name}/`));
    else files[prefix + entry.name] = entry.isFile() ? readFileSync(path, "utf8") : `-> ${readlinkSync(path)}`;
  }
  return files;
}

/** A machine with a library in `lib`. `synced()` is what its home folder holds, but for Cuecard's own files. */
export function withLibrary(library = {}, others = {}) {
  const inLibrary = Object.entries(library).map(([path, content]) => [`lib/${path}`, content]);
  const computer = machine({ ...Object.fromEntries(inLibrary), ...others });
  const synced = () =>
    Object.fromEntries(
      Object.entries(filesIn(computer.home)).filter(([path]) => !/^\.(cuecard\/|cache\/|keep)/.test(path)),
    );
  const sync = (...flags) =>
    computer.run(["sync", "lib", ...(flags.includes("--for") ? [] : ["--for", "claude"]), ...flags]);
  return { ...computer, sync, synced, at: (path) => join(computer.cwd, path) };
}

/** What a machine's project holds, but for the record. */
export const inProject = (cwd) =>
  Object.fromEntries(Object.entries(filesIn(cwd)).filter(([path]) => !/^(home|lib)\/|^\.cuecard\/sync/.test(path)));

/** The names under a heading of the summary. */
export function listed(stdout, heading) {
  const lines = new RegExp(`^${heading}.*\\n((?: .*\\n)+)`, "m").exec(stdout)?.[1];
  return lines?.match(/[^\s,]+/g) ?? [];
}
