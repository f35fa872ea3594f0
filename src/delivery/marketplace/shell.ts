// Steps as lines to paste. They have no comments, which an interactive zsh would run.

import { quoteForShell } from "../../framework/support/shell.js";

export type ShellStep =
  | { run: string[] }
  /** Clears what an earlier run left, if there was one. */
  | { attempt: string[] }
  | { say: string }
  | { set: string; to: string }
  /** Neither host that has this setting has a command for it. `variable` moves the host's `folder`. */
  | { autoUpdate: string; variable: string; folder: string };

export interface ShellLines {
  posix: string;
  powershell: string;
}

/** The lines that add an optional source. */
export interface OptionalSource extends ShellLines {
  name: string;
  description: string;
}

/** They stop at the first failure, and leave the person's own shell as it was. */
export function writeLines(steps: readonly ShellStep[]): ShellLines {
  return {
    // Without the redirection, a host could take the later lines for its input.
    posix: ["(", "set -e", ...steps.flatMap(posixLines), ") </dev/null", ""].join("\n"),
    powershell: ["& {", ...steps.flatMap(powershellLines), "}", ""].join("\n"),
  };
}

function posixLines(step: ShellStep): string[] {
  const command = (words: string[]): string => words.map(quoteForShell).join(" ");
  if ("run" in step) return [command(step.run)];
  if ("attempt" in step) return [`${command(step.attempt)} >/dev/null 2>&1 || true`];
  if ("say" in step) return [command(["echo", step.say])];
  if ("set" in step) return [`export ${step.set}=${quoteForShell(step.to)}`];
  const edit = `/"extraKnownMarketplaces"/,$ s/"${step.autoUpdate}": {$/& "autoUpdate": true,/`;
  return [
    `file="\${${step.variable}:-$HOME/${step.folder}}/settings.json"`,
    `settings=$(sed ${quoteForShell(edit)} "$file")`,
    `printf '%s\\n' "$settings" >"$file"`,
  ];
}

function powershellLines(step: ShellStep): string[] {
  const command = (words: string[]): string => words.map(powershellWord).join(" ");
  if ("run" in step) return [`${command(step.run)}; if (-not $?) { return }`];
  if ("attempt" in step) return [`${command(step.attempt)} *> $null`];
  if ("say" in step) return [`Write-Host ${powershellText(step.say)}`];
  if ("set" in step) return [`$env:${step.set} = ${powershellText(step.to)}`];
  const place = powershellText(`(?s)"extraKnownMarketplaces".*?"${step.autoUpdate}": \\{`);
  return [
    `$folder = if ($env:${step.variable}) { $env:${step.variable} } else { "$HOME/${step.folder}" }`,
    `$file = "$folder/settings.json"`,
    `[IO.File]::WriteAllText($file, ([IO.File]::ReadAllText($file) -replace ${place}, '$0 "autoUpdate": true,'))`,
  ];
}

function powershellWord(word: string): string {
  return /^[a-z-]+$/.test(word) ? word : powershellText(word);
}

/** PowerShell also takes the curly quotes for quotes. */
function powershellText(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}
