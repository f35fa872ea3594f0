// `/hosts/HOST.git`, `/hosts/HOST/setup`, `/hosts/HOST/usage` and `/hosts/HOST/mcp`.

import type { Call } from "../../framework/core/call.js";
import type { Host } from "../../framework/hosts/host.js";
import { HOSTS } from "../../framework/hosts/hosts.js";
import { RemovedKey } from "../../framework/oauth/bearer.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { HttpError } from "../../framework/transport/http/http-error.js";
import type { HttpTransport } from "../../framework/transport/http/http-transport.js";
import type { RouteReply } from "../../framework/transport/http/route.js";
import { Deliveries } from "../../operations/usage/deliveries.js";
import { noteReport } from "../../operations/usage/uses.js";
import { readGitBody, readReport } from "./bodies.js";
import { type HostCredentials, readCredentials } from "./credentials.js";
import { Marketplace } from "./marketplace.js";
import { runAsCall } from "./method.js";
import { RECIPES, SUBSCRIBING_HOST_IDS } from "./recipes.js";
import { openAnswer } from "./repository.js";
import { type HostSetup, hostSetup } from "./setup.js";

interface HostRequest extends HostCredentials {
  readonly server: ServerInternals;
  readonly transport: HttpTransport;
  readonly host: Host;
}

const PATH = /^(?<mount>.*\/)hosts\/(?<id>[^/]+?)(?<rest>\.git(?:\/.*)?|\/setup|\/usage|\/mcp)$/;
const SERVICE = "git-upload-pack";
const NO_STORE = { "cache-control": "no-store" };
const GIT_CHALLENGE = { "www-authenticate": 'Basic realm="Cuecard"' };

export async function answer(server: ServerInternals, transport: HttpTransport): Promise<RouteReply | undefined> {
  // The defaults stand for `/.well-known/opencode`, the one other path that comes here.
  const { mount = "/", id = "opencode", rest = ".git" } = PATH.exec(transport.path)?.groups ?? {};
  const host = HOSTS.find((each) => each.id === id);
  const isGit = rest.startsWith(".git");
  if (!host || !(isGit ? SUBSCRIBING_HOST_IDS.includes(id) : RECIPES.has(id))) {
    const advice = host ? `${host.title} has none. Use 'cuecard sync' for it.` : "That is none of them.";
    throw new HttpError(404, `There are marketplaces for ${SUBSCRIBING_HOST_IDS.join(", ")}. ${advice}`);
  }
  const request = { server, transport, host, ...readCredentials(transport.header("authorization")) };
  if (isGit) return answerGit(request, rest.slice(".git".length));
  if (rest === "/usage") return takeReport(request);
  return rest === "/setup" ? answerSetup(request, mount) : prepareMcp(request);
}

async function answerGit(request: HostRequest, path: string): Promise<RouteReply> {
  const { server, transport, host, subscribed } = request;
  const removedKey = await signInGit(request);
  const isAdvertisement = checkGitRequest(transport, path);
  const body = isAdvertisement ? undefined : await readGitBody(transport);
  const version = transport.header("git-protocol")?.split(":").includes("version=2") ? 2 : 0;
  const { caller } = transport;

  const gitAnswer = await asCall(request, async () => {
    const marketplace = Marketplace.of(server);
    await marketplace.requireGit();
    const view = removedKey ? undefined : server.registry.viewFor(caller);
    const { tree, plugins } = await marketplace.editionFor({ host, caller, isRemoved: !!removedKey, subscribed });
    const answered = await marketplace.repositories.answer(tree, { version, body }, caller?.id ?? "");
    const user = removedKey?.userId ?? caller?.userId;
    const isFetch = body?.includes("want ") ?? false;
    if (isAdvertisement || isFetch) {
      // A host whose URL names its plugins installs no others by itself.
      const isInstalled = plugins.some(({ name, isUsageHook }) => isUsageHook && subscribed.includes(name));
      const takesHook = isInstalled || !RECIPES.get(host.id)?.keepsWithdrawn;
      const receiver = { host: host.id, way: "marketplace", takesHook } as const;
      await Deliveries.of(server).record({ user, receiver, view, digest: tree.digest, isFetch });
    }
    return answered;
  });
  const type = `application/x-${SERVICE}-${isAdvertisement ? "advertisement" : "result"}`;
  return { headers: { ...NO_STORE, "content-type": type }, body: await openAnswer(gitAnswer) };
}

async function signIn({ server, transport, authorization }: HostRequest): Promise<void> {
  transport.caller ??= await server.serving.authenticate(authorization);
}

/** Gives the refusal of a key that has been removed, whose holder is still answered. */
async function signInGit(request: HostRequest): Promise<RemovedKey | undefined> {
  try {
    await signIn(request);
    return undefined;
  } catch (error) {
    if (error instanceof RemovedKey) return error;
    if (!(error instanceof HttpError) || error.status !== 401) throw error;
    // Git sends its password only when it is asked in this way.
    throw new HttpError(401, `${error.message} Give your key as the password.`, GIT_CHALLENGE);
  }
}

/** Says whether it asks what the server has, and throws if it does not ask for that or a pack. */
function checkGitRequest({ method, url }: HttpTransport, path: string): boolean {
  const service = path === "/info/refs" ? new URL(url).searchParams.get("service") : path.slice(1);
  if (service === "git-receive-pack") {
    throw new HttpError(403, "The marketplace is read-only. Change the library in its own repository.");
  }
  if (service !== SERVICE) throw new HttpError(404, "This is a marketplace, which git can clone.");
  const isAdvertisement = path === "/info/refs";
  requireMethod(method, isAdvertisement ? "GET" : "POST");
  return isAdvertisement;
}

async function answerSetup(request: HostRequest, mount: string): Promise<RouteReply> {
  const { server, transport, host, authorization } = request;
  requireMethod(transport.method, "GET");
  await signIn(request);
  const { caller } = transport;
  const key = caller && authorization?.split(" ").at(-1);
  const url = publicOrigin(server, transport) + mount;
  const setup = await asCall(request, () => hostSetup(server, { host: host.id, caller, key, url }));
  return { headers: NO_STORE, body: (setup as HostSetup).posix };
}

/** The answer is the same for an item that is not there, or that the caller cannot see. */
async function takeReport(request: HostRequest): Promise<RouteReply> {
  requireMethod(request.transport.method, "POST");
  await signIn(request);
  const report = await readReport(request.transport);
  await asCall(request, async (call) => noteReport(call, report));
  return { headers: NO_STORE, body: "" };
}

function publicOrigin({ settings }: ServerInternals, transport: HttpTransport): string {
  const url = new URL(settings.oauth?.resource ?? transport.url);
  if (transport.header("x-forwarded-proto")?.startsWith("https")) url.protocol = "https:";
  return url.origin;
}

/** The endpoint answers, with lists that lack what the host has as files. */
async function prepareMcp(request: HostRequest): Promise<undefined> {
  const { server, transport, host } = request;
  if (transport.method !== "POST" && transport.method !== "GET") return undefined;
  await signIn(request);
  transport.delivered = await Marketplace.of(server).deliveredItems({ host, caller: transport.caller });
  return undefined;
}

function requireMethod(method: string, allowed: string): void {
  if (method !== allowed) throw new HttpError(405, `${method} is not allowed here.`, { allow: allowed });
}

async function asCall<Result>(
  { server, transport, host }: HostRequest,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  try {
    return await runAsCall(server.serving.parts.inbox.pipeline, transport, host.id, work);
  } catch (error) {
    const isInternal = error instanceof MCPError && error.code === ErrorCode.InternalError;
    throw isInternal ? new HttpError(500, error.message) : error;
  }
}
