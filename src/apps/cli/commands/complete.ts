import { readAssignments } from "../assignments.js";
import { type QueryFlags, refuseUnknownArguments, withClient } from "../client.js";
import { note, printJson, printLines, verbatim } from "../terminal/output.js";

export async function complete(
  path: string,
  name: string,
  argument: string,
  typed: string | undefined,
  flags: QueryFlags & { with?: string[] },
): Promise<number> {
  const others = await readAssignments(flags.with ?? []);
  return withClient(path, flags, async (client) => {
    await refuseUnknownArguments(client, name, [argument, ...Object.keys(others)]);
    const result = await client.complete(name, argument, typed ?? "", others);
    if (flags.json) return printJson(result);

    const { values, hasMore, total } = result.completion;
    await printLines(values.map(verbatim));
    if (hasMore) note(`These are the first ${values.length}${total ? ` of ${total}` : ""}. Type more to narrow them.`);
  });
}
