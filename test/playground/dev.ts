import { onTestFinished } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { openPage, type PageOptions } from "../support/browser.js";

type Files = Record<string, string>;

/** Runs `cuecard dev` in a new project that holds `files`. */
export async function startDev(files: Files, target = "prompts", cleanUp = onTestFinished) {
  const space = project(files, cleanUp);
  const running = space.start(["dev", target, "--port", "0", "--no-open"]);
  // It ends its own processes. Left to find their folder gone while they start, they would stay for ever.
  cleanUp(async () => {
    running.child.kill("SIGTERM");
    await running.ended;
  });
  const url = await running.until(/http:\/\/127\.0\.0\.1:\d+\//);
  return { ...space, ...running, url };
}

/** One `cuecard dev` for all the tests of a file, started by the first that asks for it. */
export function sharedDev(files: Files, target = "prompts") {
  const cleanUp = untilFileEnds();
  let dev;
  return () => {
    dev ??= startDev(files, target, cleanUp);
    return dev;
  };
}

/** A `cuecard dev` of the test's own, with the playground open. */
export function playground(files: Files, target = "prompts", query = "") {
  return openPlayground(startDev(files, target), query);
}

/** The playground in a new window, and its parts by name. */
export async function openPlayground(starting, query = "", options: PageOptions = {}) {
  const [dev, parts] = await Promise.all([
    starting,
    openPage(
      starting.then(({ url }) => url + query),
      options,
    ),
  ]);
  return { ...dev, ...parts };
}

/** A module whose server registers what `body` says. */
export function serverModule(body: string, options = "") {
  return `import { MCPError, MCPServer, assistant, audio, completable, image, resource, resourceLink, user } from "cuecard";
import { z } from "zod";
const server = new MCPServer({ name: "team", version: "1.0.0", ${options} });
${body}
export default server;
`;
}
