/** Each kind of problem. People name them under `ignore` and in scripts, so an id never changes. */
export const PROBLEM_IDS = [
  // Any file
  "unreadable",
  "not-text",
  "bad-yaml",
  "secret",
  // Headers
  "bad-header",
  "flawed-key",
  "misspelt-key",
  "skill-header",
  // Access rules
  "bad-rule",
  "misspelt-rule",
  "misplaced-rule",
  "possible-rule",
  "empty-rule",
  "missing-rule",
  "unmatched-entry",
  "needs-restrict",
  "second-manifest",
  // Bodies
  "empty-body",
  "conflict-marker",
  "invisible-character",
  "unfilled-number",
  "host-variable",
  // Arguments and Liquid
  "bad-argument",
  "unused-argument",
  "unread-liquid",
  "bad-template",
  "undeclared-variable",
  "impossible-value",
  // Hosts
  "host-name",
  "host-limit",
  "host-budget",
  "not-delivered",
  // Modules
  "module-error",
  "module-log",
  // Folders
  "bad-reference",
  "name-clash",
  "uncallable-name",
  "skill-file",
  "missing-file",
  "name-taken",
  "left-out",
  "no-source",
  "outside-link",
  "no-prompts",
  "bad-plugin",
  "bad-settings",
  "not-in-commit",
  // The manifest
  "bad-manifest",
  "bad-source",
  "bad-alias",
  "bad-lock",
  "unknown-role",
  "unused-pattern",
  "unlocked-source",
  "fetch-failed",
] as const;

/** Nothing reports these, and a manifest may name them under `ignore` all the same. */
export const RETIRED_IDS = [
  "late-rule",
  "cut-short",
  "exposed-attachment",
  "withheld",
  "shared-folder",
  "host-setting",
  "shell-directive",
];

export type ProblemId = (typeof PROBLEM_IDS)[number];
