import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listenOnLoopback, signIn, signInFor, startAuthorizationServer } from "../support/authorization.js";
import { machine, protectedServer, scriptedServer } from "./support.js";

async function company(settings?) {
  const roles = { ada: ["sre"] };
  const provider = await startAuthorizationServer(roles, settings);
  const { server, url, requests } = await protectedServer(provider.issuer);
  server.prompt({ name: "incident", roles: ["sre"] }, (_, { auth }) => `For ${auth.user.userId}`);
  const computer = machine();
  const tokenFile = () =>
    join(computer.home, ".cuecard/tokens", readdirSync(join(computer.home, ".cuecard/tokens"))[0]);
  return { ...computer, roles, provider, url, requests, tokenFile, get: ["get", url, "incident"] };
}

test("one sign-in lasts, is private, and goes to no other server", async () => {
  const { startHere, run, runApart, get, roles, provider, tokenFile, requests } = await company();
  expect(await signInFor(startHere(get), "ada")).toMatchObject({ code: 0, stdout: "For ada" });
  expect(statSync(tokenFile()).mode & 0o777).toBe(0o600);
  expect(statSync(join(tokenFile(), "..")).mode & 0o777).toBe(0o700);
  expect(JSON.parse(readFileSync(tokenFile(), "utf8")).version).toBe(1);

  // The issuer rotates refresh tokens, and ends the sign-in if it sees one twice.
  for (const result of await Promise.all([runApart(get), runApart(get), runApart(get)])) {
    expect(result).toEqual({ code: 0, stdout: "For ada", stderr: "" });
  }

  const seen = [];
  const other = await listenOnLoopback((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(500).end();
  });
  await run(["list", `${other.origin}/mcp`]);
  expect(seen).toEqual([undefined]);

  const token = requests.at(-1).authorization.slice("Bearer ".length);
  expect((await machine().run(get, { CUECARD_TOKEN: `${token}\n` })).stdout).toBe("For ada");

  roles.ada = [];
  expect((await run(get)).code).toBe(1);
  roles.ada = ["sre"];
  await run(get);
  provider.http.close().closeAllConnections();
  expect((await run(get)).stdout).toBe("For ada");
});

test("a sign-in that the issuer has ended, or a damaged file, leads to a new sign-in", async () => {
  const { startHere, get, tokenFile } = await company();
  await signInFor(startHere(get), "ada");
  const stored = JSON.parse(readFileSync(tokenFile(), "utf8"));
  const ended = { ...stored, grant: { ...stored.grant, accessToken: "old", refreshToken: "old" } };
  for (const content of [JSON.stringify(ended), "{"]) {
    writeFileSync(tokenFile(), content);
    expect((await signInFor(startHere(get), "ada")).stdout).toBe("For ada");
  }
});

test("an issuer that registers no clients takes CUECARD_CLIENT_ID", async () => {
  const client = { application_type: "native", token_endpoint_auth_method: "none" };
  const clients = [{ ...client, client_id: "cli", redirect_uris: ["http://127.0.0.1/callback"] }];
  const { startHere, run, get } = await company({ registration: false, clients });
  expect((await run(get)).stderr).toContain("CUECARD_CLIENT_ID");
  expect((await signInFor(startHere(get, { CUECARD_CLIENT_ID: "cli" }), "ada")).stdout).toBe("For ada");
});

test("a return with another state is ignored, and one from another issuer ends the sign-in", async () => {
  const { startHere, get, provider } = await company();
  const running = startHere(get);
  const back = await signIn(await running.until(/^http\S+code_challenge\S+$/m), "ada");
  const changed = (name) => back.href.replace(`${name}=`, `${name}=x`);
  expect((await fetch(changed("state"))).status).toBe(404);
  expect(await (await fetch(changed("iss"))).text()).toContain("failed");
  expect(await running.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('"iss"') });
  expect(provider.requests).not.toContain("/token");
});

test("a server cannot ask for a token that is meant for another", async () => {
  const { run, url, provider } = await company();
  const metadata = url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
  const impostor = await scriptedServer({
    "server/discover": (_, response) =>
      response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${metadata}"` }).end(),
  });
  expect((await run(["list", impostor.url])).stderr).toContain(`it calls itself '${url}'`);
  expect(provider.requests).toEqual([]);
});

test("a refused CUECARD_TOKEN is an error that starts no sign-in, and does not show it", async () => {
  const { run, get, provider } = await company();
  const { code, stderr } = await run(get, { CUECARD_TOKEN: "hunter2" });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("refused CUECARD_TOKEN") });
  expect(stderr).not.toContain("hunter2");
  expect(provider.requests).not.toContain("/reg");
});

const REGISTERED = {
  registration: false,
  clients: [
    {
      client_id: "cli",
      application_type: "native",
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: ["http://127.0.0.1/callback"],
    },
  ],
};

/** Gives what the issuer was asked. */
async function signInOnce(running) {
  expect((await signInFor(running, "ada")).stdout).toBe("For ada");
  return Object.fromEntries(new URL(await running.until(/^http\S+code_challenge\S+$/m)).searchParams);
}

function endSignIn(file, fields = {}) {
  const stored = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ ...stored, grant: { ...stored.grant, accessToken: "old", ...fields } }));
}

test("as with Entra ID: PKCE that is not listed, no question for consent, and a refresh that names its scope", async () => {
  const refreshedScopes = [];
  const middleware = async (ctx, next) => {
    await next();
    if (ctx.oidc?.route === "discovery") delete ctx.body.code_challenge_methods_supported;
    if (ctx.oidc?.params?.grant_type === "refresh_token") refreshedScopes.push(ctx.oidc.params.scope);
  };
  const { startHere, run, get } = await company({ ...REGISTERED, middleware, issueRefreshToken: () => true });
  expect((await run(get)).stderr).toMatch(/PKCE.*CUECARD_CLIENT_ID/);
  const asked = await signInOnce(startHere(get, { CUECARD_CLIENT_ID: "cli" }));
  expect([asked.code_challenge_method, asked.prompt]).toEqual(["S256", undefined]);
  expect((await run(get)).stdout).toBe("For ada");
  expect(refreshedScopes).toEqual(["prompts"]);
});

test("an issuer that gives no refresh token without consent is asked for it the next time", async () => {
  const { startHere, get, tokenFile, provider } = await company(REGISTERED);
  await signInOnce(startHere(get, { CUECARD_CLIENT_ID: "cli" }));
  endSignIn(tokenFile());
  expect((await signInOnce(startHere(get))).prompt).toBe("consent");
  expect(provider.refreshTokens).toHaveLength(1);
});

test.each([400, 422])("a refresh that is refused with a bare %i leads to a new sign-in", async (status) => {
  const middleware = async (ctx, next) => {
    await next();
    if (ctx.oidc?.params?.grant_type === "refresh_token") Object.assign(ctx, { status, body: { message: "No" } });
  };
  const { startHere, get, tokenFile } = await company({ middleware });
  await signInOnce(startHere(get));
  endSignIn(tokenFile());
  await signInOnce(startHere(get));
});

test("a client is registered once, and again only if the issuer has forgotten it", async () => {
  const { startHere, get, tokenFile } = await company();
  const first = await signInOnce(startHere(get));
  endSignIn(tokenFile(), { refreshToken: "old" });
  expect((await signInOnce(startHere(get))).client_id).toBe(first.client_id);
  endSignIn(tokenFile(), { client: { client_id: "forgotten", redirect_uris: [first.redirect_uri] } });
  expect([first.client_id, "forgotten"]).not.toContain((await signInOnce(startHere(get))).client_id);
});
