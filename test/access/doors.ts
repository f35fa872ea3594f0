import { connect } from "cuecard/testing";
import { makeServer } from "../support/server.js";
import { CALLERS, marksIn } from "./trees.js";

const OAUTH = {
  issuer: "https://id.example",
  resource: "https://prompts.example/mcp",
  verify: () => undefined,
  verifyChecksAudience: true,
};

export const serverFor = (hasSignIn: boolean) =>
  makeServer({ promptsAsTools: "each", oauth: hasSignIn ? OAUTH : undefined });

/** Every mark that a caller can get over MCP: from lists, prompts, tools, resources, skills and sync's files. */
export async function marksFor(server, caller) {
  const client = connect(server, { as: caller });
  const answers = [];
  const ask = async (method: string, params = {}) => {
    const answer = await client.request(method, params).catch(({ message, data }) => ({ message, data }));
    answers.push(answer);
    return answer;
  };
  const [{ prompts = [] }, { tools = [] }, { resources = [] }, { skills = [] }, share] = await Promise.all(
    ["prompts/list", "tools/list", "resources/list", "skills/list", "cuecard/sync/list"].map((method) => ask(method)),
  );
  // Whether or not they are listed.
  const guesses = ["pdf/ref.md", "pdf/run.sh", "pdf/linked.md", "oncall/notes.md"].map(
    (path) => `skill://open/${path}`,
  );
  const uris = [...resources, ...skills.flatMap((skill) => skill.resources)].map(({ uri }) => uri);
  const digests = [...new Set(JSON.stringify(share).match(/sha256:[\da-f]{64}/g))];
  const [{ contents = [] }] = await Promise.all([
    ask("cuecard/sync/read", { digests }),
    ...[...prompts.map(({ name }) => name), "open.a", "sec.t", "vault.x", "kit.ship"].map((name) =>
      ask("prompts/get", { name }),
    ),
    ...tools.map(({ name }) => ask("tools/call", { name, arguments: {} })),
    ...[...uris, ...guesses].map((uri) => ask("resources/read", { uri })),
  ]);
  client.close();
  return marksIn(JSON.stringify(answers) + contents.map((each) => Buffer.from(each ?? "", "base64")).join());
}

export const marksForAll = (server) => Promise.all(CALLERS.map((caller) => marksFor(server, caller)));
