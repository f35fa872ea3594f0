export const library = {
  "prompts/explain.md": "---\ndescription: Explain something\n---\nExplain $ARGUMENTS",
  "prompts/review.md": `---
description: Review a change
arguments:
  diff: { required: true }
  focus: { enum: [bugs, security, style], default: bugs }
---
Look for {{ focus }} in {{ diff }}`,
  "prompts/incident.md": "---\ndescription: Run an incident\nroles: [sre]\n---\nPage the team",
};

/** The source of a module that makes `server` and then runs `body`, whose first line is line 4. */
export function moduleWith(body: string, options = "") {
  // Zod takes about as long to load as the command.
  return `import * as cuecard from "cuecard";
${/\bz\./.test(body) ? 'import { z } from "zod";' : ""}
const server = new cuecard.MCPServer({ name: "team", version: "1.0.0", ${options} });
${body}
`;
}

export const hello = 'server.prompt({ name: "hello" }, () => "Hello");';
