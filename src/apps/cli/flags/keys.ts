import { type Command, Option } from "commander";
import { exit } from "../terminal/output.js";
import { list } from "./values.js";

export function addKeysCommands(keys: Command): void {
  const command = (name: "add" | "list" | "remove", description: string): Command =>
    keys
      .command(name)
      .description(description)
      .addOption(new Option("--keys <file>", "the key file").env("CUECARD_KEYS").makeOptionMandatory())
      .action(async (...args: unknown[]) => {
        await Reflect.apply((await import("../commands/keys.js"))[name], undefined, args);
        await exit(0);
      });

  command("add", "Make a key, and print it this once")
    .argument("<name>", "who holds it: the caller's user id")
    .option("--roles <list>", "its roles, separated by commas", list)
    .option("--permissions <list>", "its permissions", list);
  command("list", "List the keys' names and roles").option("--json", "print them as JSON");
  command("remove", "Remove a key, at once").argument("<name>", "the key's name");
}
