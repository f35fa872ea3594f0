import { completable, MCPServer, token } from "../../dist/index.js";
import { DESCRIPTIONS, FOCUSES, guideText, library, review, SERVER_INFO } from "../work/library.js";

/** Empty, unless the row is about one of these options. */
async function optionsFor({ client, fitted, oauth, redisUrl, tracing, remote }) {
  return {
    ...(client && !fitted && { hosts: false }),
    ...(oauth && { oauth }),
    ...(remote && { logger: { debug() {}, info() {}, warn() {}, error: console.error } }),
    ...(tracing && { tracer: (await import("../work/tracer.js")).tracer }),
    ...(redisUrl && {
      cluster: (await import("../../dist/redis.js")).redis({ url: redisUrl }),
      secret: crypto.randomUUID(),
    }),
  };
}

/** A handler that gets its work done by a service of the request, which uses a singleton. */
function throughServices(server) {
  const [Renderer, Reviewer] = [token("Renderer"), token("Reviewer")];
  server.provide(Renderer, () => ({ review }));
  server.provide(Reviewer, async ({ resolve }) => ({ renderer: await resolve(Renderer) }), { lifetime: "request" });
  return async (args, ctx) => (await ctx.resolve(Reviewer)).renderer.review(args);
}

const reviewLater = async (args) => review(args);

const argsFor = (values) => [
  { name: "language", description: DESCRIPTIONS.language, required: true, complete: values },
  { name: "focus", description: DESCRIPTIONS.focus, required: true, enum: FOCUSES },
  { name: "code", description: DESCRIPTIONS.code, required: true },
];

export async function create(work) {
  const { prompts, tools, resources, templates, values, getPrompt } = library(work);
  const server = new MCPServer({ ...SERVER_INFO, ...(await optionsFor(work)) });
  const handler = work.services ? throughServices(server) : work.imageBytes ? getPrompt : reviewLater;

  const { reviewSchema } = work.args ? {} : await import("../work/schema.js");

  function addPrompt(prompt, index) {
    const input = work.args
      ? { args: argsFor(values) }
      : { schema: reviewSchema((field) => completable(field, values)) };
    server.prompt({ ...prompt, ...input, ...(work.teams && { roles: [`team-${index % work.teams}`] }) }, handler);
  }

  const { folder, remote = folder, watch, pollMs, copies } = work;
  if (folder) await (await import("../../dist/files.js")).loadPrompts(server, remote, { watch, pollMs, data: copies });
  else if (work.mounted) await server.mount(work.mounted, { prefix: "other" });
  else prompts.forEach(addPrompt);
  for (const tool of tools) server.tool({ ...tool, schema: reviewSchema() }, reviewLater);
  for (const resource of resources) server.resource(resource, async () => guideText(resource.name));
  for (const template of templates) server.resourceTemplate(template, async (_uri, { topic }) => guideText(topic));
  if (work.data) {
    (await import("../../dist/usage.js")).trackUsage(server, { data: work.data });
    await (await import("../../dist/metrics.js")).serveMetrics(server, { port: 0 });
  }
  for (let layer = 0; layer < (work.middleware ?? 0); layer++) server.use(async (_call, next) => await next());

  return {
    listen: async () => (await server.listen(0)).url,
    nodeHandler: () => server.nodeHandler,
    fetch: server.fetch,
    stdio: () => server.stdio(),
    client: async () => (await import("../../dist/testing.js")).connect(server),
    tellAll: () => server.sendPromptsListChanged(),
    change() {
      server.removePrompt(prompts[0].name);
      addPrompt(prompts[0], 0);
    },
  };
}
