// `git http-backend` as a web server runs it: one process for each request, and no sign-in.
import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { listen } from "./listen.js";

export function create({ projectRoot }) {
  async function handle(request, response) {
    const { pathname, search } = new URL(request.url, "http://localhost");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: projectRoot,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"] ?? "",
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
    };
    const git = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(git.stdin.on("error", () => {}));
    const output = await buffer(git.stdout);
    const headEnd = output.indexOf("\r\n\r\n");
    const type = /^Content-Type: (.*)/m.exec(output.toString("latin1", 0, headEnd))?.[1] ?? "text/plain";
    response.writeHead(200, { "content-type": type }).end(output.subarray(headEnd + 4));
  }
  return { listen: () => listen(handle) };
}
