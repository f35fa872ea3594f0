import { createHash } from "node:crypto";
import { connect } from "cuecard/testing";
import { buildPrompt } from "../../src/framework/definitions/prompt.js";
import { makeServer } from "../support/server.js";

export const hr = { roles: ["hr"] };

export function file(path, text = `The text of ${path}`, rules?) {
  const digest = `sha256:${createHash("sha256").update(text).digest("hex")}`;
  return { path, mimeType: "text/markdown", bytes: Buffer.from(text), digest, isExecutable: false, rules };
}

export function prompt(name, { text = `Do ${name}`, description = "", path = `${name}.md`, ...rest } = {}) {
  const item = buildPrompt({ name, description }, () => text);
  const own = { ...file(path, text), dialect: "command" };
  return { names: [name], depth: 0, item, file: own, ...rest };
}

/** A skill's prompt, whose `bundle` belongs among the source's too. */
export function skill(name, files, text = `Do ${name}`) {
  const path = `skills/${name}/SKILL.md`;
  const frontmatter = { name, description: name };
  const bundle = {
    names: [name],
    depth: 0,
    frontmatter,
    files: [file("SKILL.md", text), ...files],
    location: { file: path },
  };
  return prompt(name, { text, path, bundle });
}

export function component(kind, name, { text = `Be ${name}`, ...rest } = {}) {
  const own = file(`${kind}/${name}.md`, text);
  return {
    kind,
    names: [name],
    depth: 0,
    host: "claude",
    file: own,
    description: `About ${name}`,
    settings: {},
    body: text,
    ...rest,
  };
}

export function source(prompts, rest = {}) {
  return { name: "team", prompts, bundles: prompts.flatMap(({ bundle }) => bundle ?? []), ...rest };
}

export function publish(library, options = {}) {
  const server = makeServer(options);
  const owner = {};
  const update = (next) => server.internals.publish(owner, next);
  update(library);
  const as = (caller?) => connect(server, { as: caller });
  return { server, update, as };
}

/** The parameter that makes a request a known host's. */
export const fromHost = (name) => ({ _meta: { "io.modelcontextprotocol/clientInfo": { name, version: "1" } } });

/** Gives a function that says what the caller has been told since it was last called. */
export async function listen(server, caller, resourceSubscriptions = []) {
  const heard = [];
  const client = connect(server, {
    as: caller,
    onNotification: ({ method, params }) => heard.push(params.uri ?? method.split("/")[1]),
  });
  const notifications = { promptsListChanged: true, resourcesListChanged: true, resourceSubscriptions };
  void client.request("subscriptions/listen", { notifications }).catch(() => {});
  await client.listTools();
  heard.length = 0;
  return () => {
    server.internals.notifier.flush();
    return heard.splice(0).sort();
  };
}
