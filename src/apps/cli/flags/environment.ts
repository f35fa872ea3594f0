// Each flag of a command can come from a variable. Commander's own way takes "false" for true, quotes a bad value in
// its error, and would let CUECARD_PORT turn a host's stdio server into an HTTP one.

import type { Command, Option } from "commander";
import { messageOf } from "../../../framework/support/errors.js";
import { booleanOf } from "../../../framework/support/text.js";
import { UsageError } from "../errors.js";

/** `--oauth-issuer` gives CUECARD_OAUTH_ISSUER. */
export function variableName(option: Option): string {
  return `CUECARD_${option.name().replaceAll("-", "_").toUpperCase()}`;
}

/** An empty variable is unset. So is one that Kubernetes makes for a service, such as CUECARD_PORT=tcp://10.0.0.1:80. */
export function textFor(option: Option): string | undefined {
  const variable = variableName(option);
  const text = process.env[variable]?.trim() || undefined;
  return variable.endsWith("_PORT") && text?.startsWith("tcp://") ? undefined : text;
}

export function showVariablesInHelp(command: Command): void {
  const plain = command.createHelp();
  command.configureHelp({
    optionDescription: (option) =>
      plain.optionDescription(option) + (command.options.includes(option) ? ` [${variableName(option)}]` : ""),
  });
}

/** Sets those of the options that the command line has left out. A variable implies no other flag. */
export function readVariables(command: Command, options: readonly Option[]): void {
  for (const option of options) {
    const key = option.attributeName();
    const text = ["cli", "implied"].includes(command.getOptionValueSource(key) ?? "") ? undefined : textFor(option);
    if (text === undefined) continue;
    if (option.required || option.optional) command.setOptionValueWithSource(key, parse(option, text), "env");
    else if (isOn(option, text)) command.setOptionValueWithSource(key, !option.negate, "env");
  }
}

function isOn(option: Option, text: string): boolean {
  const value = booleanOf(text);
  if (value === undefined) throw new UsageError(`${variableName(option)} is invalid. Expected true or false.`);
  return value;
}

/** The error leaves out the value, which may be a secret in the wrong variable. */
function parse(option: Option, text: string): unknown {
  try {
    return option.parseArg ? option.parseArg(text, undefined) : text;
  } catch (error) {
    throw new UsageError(`${variableName(option)} is invalid. ${messageOf(error)}`);
  }
}
