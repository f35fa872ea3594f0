import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { workspace } from "../cli/run.js";
import { repositoryWith } from "../files/git.js";
import { folderWith, write } from "../files/support.js";

export const file = (header, body = "Text") => `---\n${header}\n---\n${body}`;
export const template = (args, body = "Text") => file(`arguments: { ${args} }`, body);
export const skill = (name, header = "") => file(`name: ${name}\ndescription: A skill\n${header}`, `Use ${name}`);
export const SECRET = "Rotate the production signing keys before you page anybody.";

/** A repository with `before` committed, and `after` written over it. `null` deletes a file. */
export function edited(before, after, folder = ".") {
  const space = workspace();
  const repository = repositoryWith(before, space.cwd);
  for (const [path, content] of Object.entries(after)) {
    if (content === null) rmSync(join(space.cwd, path));
    else write(space.cwd, { [path]: content });
  }
  const diff = (...flags) => space.run(["diff", folder, "main", "--data", folderWith({}), ...flags]);
  const changes = async () => {
    const { stdout, stderr } = await diff("--format", "json");
    expect(stderr.replace(/^Fetching.*\n/gm, "")).toBe("");
    return JSON.parse(stdout).changes;
  };
  /** By name: the status, each finding with `!` after one that has an impact, and each changed line. */
  const outline = async () =>
    Object.fromEntries(
      (await changes()).map(({ name, status, findings, patches }) => [
        name,
        [
          status,
          ...findings.map(({ id, impact }) => (impact ? `${id}!${impact}` : id)),
          ...patches.flatMap(({ of, lines }) =>
            lines.filter((line) => /^[-+]/.test(line)).map((line) => `${of} ${line}`),
          ),
        ].join(", "),
      ]),
    );
  /** Each finding with this impact, after its item's file. */
  const said = async (wanted) =>
    (await changes())
      .flatMap(({ file, findings }) =>
        findings.flatMap(({ impact, message }) => (impact === wanted ? `${file}: ${message}` : [])),
      )
      .sort();
  return { ...space, ...repository, diff, changes, outline, said };
}
