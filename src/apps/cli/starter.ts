/** The library that `cuecard init` writes: a plain command, two templates with typed arguments, a partial and a test. */
export const STARTER_FILES: Record<string, string> = {
  "explain.md": `---
description: Explain code or an idea to a newcomer
argument-hint: a file, a function or an idea
---
Explain this to a programmer who is new to the project: $ARGUMENTS

Say what it is for, then how it works, then what tends to surprise people. Use one small example.
`,

  "review.md": `---
title: Review a change
description: Review a change, most serious findings first
arguments:
  focus: { description: What to look at first, enum: [bugs, security, style], default: bugs }
  limit: { description: The most findings to report, type: integer, default: 5 }
  diff: { description: The patch. Leave it out to review the uncommitted changes }
---
Review {% if diff %}the change below{% else %}the uncommitted changes{% endif %}, with a focus on {{ focus }}.
Report at most {{ limit }} findings, the most serious first. For each, give the file, the line and a fix.

{% render "house-style" %}
{% if diff %}{{ diff | code_block: "diff" }}{% endif %}
`,

  "write-tests.md": `---
title: Write tests
description: Write tests for a file or a function
arguments:
  subject: { description: The file or function to test, required: true }
  framework: { description: The test framework, complete: [go-test, jest, junit, pytest, vitest] }
---
Write tests for {{ subject }}{% if framework %} with {{ framework }}{% endif %}.
Cover the usual case, the edges and each way that it can fail. Run the tests, and say what you could not cover.

{% render "house-style" %}
`,

  "_partials/house-style.md": `Be specific and brief. If you are unsure of something, say so.
`,

  "review.test.yaml": `# Run these with "cuecard test". A case with "snapshot: true" keeps the whole text.
- prompt: review
  contains: [the uncommitted changes, at most 5 findings, Be specific and brief]
  lacks: ["{{"]

- prompt: review
  args: { focus: security, diff: "- old line" }
  contains: [with a focus on security, "- old line"]

- prompt: review
  args: { focus: speed }
  error: focus
`,
};

export function starterManifest(name: string): string {
  return `name: ${JSON.stringify(name)}

# The roles that rules may use. Any other is then an error.
# roles: [engineer, security]

# Other names for prompts, such as the old name of one that you have renamed.
# aliases: { code-review: review }

# Who gets another branch, when this library is served from git.
# channels:
#   canary: { ref: next, roles: [engineer] }
`;
}
