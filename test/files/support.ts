import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { checkPrompts, loadPrompts } from "cuecard/files";
import { connect } from "cuecard/testing";
import { expect, onTestFinished } from "vitest";
import { makeServer } from "../support/server.js";

export type Files = Record<string, string | Uint8Array | { link: string }>;

export function write(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "object" && "link" in content) symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
}

export function folderWith(files: Files) {
  const folder = mkdtempSync(join(tmpdir(), "cuecard-files-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  write(folder, files);
  return folder;
}

/** Serves `files`, or the folder `under` them. */
export async function serve(files: Files, { under = "", ...options } = {}) {
  const top = folderWith(files);
  const server = makeServer();
  const logs = () => server.logged.map(({ level, message }) => `${level} ${message}`);
  const reloads = [];
  const loaded = await loadPrompts(server, join(top, under), {
    ...options,
    onReload: (report) => reloads.push(report),
  });
  const as = (caller?: object) => {
    const client = connect(server, { as: caller });
    const list = async () => (await client.listPrompts()).prompts;
    const messages = async (name: string, args = {}) =>
      (await client.request("prompts/get", { name, arguments: args })).messages;
    return {
      client,
      list,
      messages,
      names: async () => (await list()).map(({ name }) => name).sort(),
      text: async (name: string, args = {}) =>
        (await messages(name, args)).map(({ content }) => content.text).join("\n---\n"),
    };
  };
  return { top, server, logs, loaded, reloads, report: loaded.report, as, ...as() };
}

/** Serves a folder that holds one prompt. */
export async function serveOne(file: string, content: string | Uint8Array, others: Files = {}) {
  const served = await serve({ [file]: content, ...others });
  const [listing] = await served.list();
  return {
    ...served,
    listing,
    args: listing?.arguments?.map(({ name }) => name) ?? [],
    render: (args = {}) => served.text(listing.name, args),
  };
}

export const lines = ({ problems }) =>
  problems.map(({ file, line, severity, message }) => `${file}:${line} ${severity}: ${message}`);

export const check = async (files: Files) => lines(await checkPrompts(folderWith(files)));

export const md = (header: string, body: string) => `---\n${header}\n---\n${body}\n`;

export const skill = (name: string, more = "", body = "Do it.") =>
  md(`name: ${name}\ndescription: About ${name}${more && `\n${more}`}`, body);

export const ids = ({ problems }) => problems.map(({ id, file }) => `${id} ${file}`);

export const soon = <Value>(read: () => Value) => expect.poll(read);

/** The paths of the files that a caller gets with each skill, by the skill's URI. */
export async function skillFiles(client) {
  const { skills } = await client.request("skills/list", {});
  const within = (uri: string, skill: string) => uri.slice(skill.length - "SKILL.md".length);
  return Object.fromEntries(skills.map(({ uri, resources }) => [uri, resources.map((each) => within(each.uri, uri))]));
}

/** All that a caller can get, by name or URI. */
export async function everything(client): Promise<Record<string, string>> {
  const failure = () => ({});
  const { prompts } = await client.listPrompts();
  const { skills = [] } = await client.request("skills/list", {}).catch(failure);
  const got = await Promise.all([
    ...prompts.map(async ({ name }) => [name, (await client.getPrompt(name).catch(failure)).messages]),
    ...skills
      .flatMap(({ resources }) => resources)
      .map(async ({ uri }) => [uri, (await client.readResource(uri).catch(failure)).contents]),
  ]);
  return Object.fromEntries(got.map(([key, value]) => [key, JSON.stringify(value)]));
}
