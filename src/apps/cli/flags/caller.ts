import type { Command } from "commander";
import type { LocalCaller } from "../../../index.js";
import { list } from "./values.js";

export interface CallerFlags {
  user?: string;
  roles?: string[];
  permissions?: string[];
}

export function addCallerFlags(command: Command, heading = "Local caller:"): Command {
  return command
    .optionsGroup(heading)
    .option("--roles <list>", "the caller's roles, separated by commas", list)
    .option("--permissions <list>", "the caller's permissions", list)
    .option("--user <id>", "the caller's user id");
}

/** Without any of the flags the caller is unknown, which is not the same as known and without roles. */
export function callerFrom({ user, roles, permissions }: CallerFlags): LocalCaller | undefined {
  return (user ?? roles ?? permissions) === undefined ? undefined : { userId: user, roles, permissions };
}
