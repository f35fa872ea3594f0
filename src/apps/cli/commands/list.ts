import { type QueryFlags, withClient } from "../client.js";
import { note, printJson, printLines } from "../terminal/output.js";
import { table } from "../terminal/table.js";
import { count } from "../terminal/text.js";

export function list(path: string, flags: QueryFlags): Promise<number> {
  return withClient(path, flags, async (client, target) => {
    const result = await client.listPrompts();
    if (flags.json) return printJson(result);

    const rows = result.prompts.map((prompt) => [
      prompt.name,
      (prompt.arguments ?? []).map(({ name, required }) => (required ? name : `[${name}]`)).join(" "),
      prompt.description || prompt.title || "",
    ]);
    if (rows.length > 0) {
      await printLines(table(["NAME", "ARGUMENTS", "DESCRIPTION"], rows));
    }
    if (!target) return rows.length > 0 ? undefined : note(`${path} has no prompts for you.`);
    const hidden = target.server.inspect().prompts.length - rows.length;
    const leftOut = target.report?.problems.find(({ id, file }) => id === "left-out" && file === ".");
    if (hidden > 0) note(`${count(hidden, "restricted prompt")} not shown. --roles and --permissions set the caller.`);
    else if (rows.length === 0 && leftOut) note(`There are no prompts in ${target.shown}: ${leftOut.message}.`);
    else if (rows.length === 0)
      note(`There are no prompts in ${target.shown}. 'cuecard check' says what was passed over.`);
  });
}
