// A company whose people sign in at oidc-provider, and whose servers' clock a test can move.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { workspace } from "../cli/run.js";
import { signIn, startAuthorizationServer } from "../support/authorization.js";
import { bearer } from "../support/issuer.js";
import { post, rpc } from "../support/wire.js";
import { SECRET, startBalancer, visitorAt } from "./serve.js";

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export const manifest = (people: string) => `name: acme
people: { ${people} }
sources:
  team: { path: team, public: true, prefix: false }
`;

const FILES = {
  "lib/cuecard.yaml": manifest('"*@example.com": [staff], root@example.com: [admin]'),
  "lib/team/hello.md": "Hello",
  "lib/team/handbook.md": "---\nroles: [staff]\n---\nThe handbook",
  "lib/team/incident.md": "---\nroles: [sre]\n---\nPage the lead",
  "ahead.txt": "0",
  "clock.mjs": `import { readFileSync } from "node:fs";
const { now } = Date;
Date.now = () => now() + Number(readFileSync(new URL("ahead.txt", import.meta.url), "utf8"));`,
};

/** The ways in which an issuer makes no tokens for a server: it ignores the wish, as Google does, or refuses it. */
export const NO_TOKENS = {
  ignores: { features: { registration: { enabled: true }, resourceIndicators: { enabled: false } } },
  refuses: { features: { registration: { enabled: true } } },
};

export async function startCompany({
  provider: settings = () => ({}),
  flags = ["--data", "data"],
  env = SECRET,
  nginx,
} = {}) {
  const accounts = {
    ada: { email: "ada@example.com", email_verified: true },
    bob: { email: "bob@example.com", email_verified: true },
    root: { email: "root@example.com", email_verified: true },
    claimant: { email: "root@example.com", email_verified: false },
    stranger: { email: "eve@elsewhere.example", email_verified: true },
  };
  const roles = { ada: ["sre"] };
  const replicas = [];
  const url = nginx ? new URL("/", nginx.url).href : await startBalancer(replicas, undefined);
  // Only the servers' clock moves, so the issuer's tokens must outlast the move.
  const seconds = (30 * DAY) / 1000;
  const provider = await startAuthorizationServer(roles, {
    claims: { email: ["email", "email_verified"], profile: ["name", "roles"] },
    findAccount: (_, sub) =>
      accounts[sub] && { accountId: sub, claims: () => ({ sub, roles: roles[sub], ...accounts[sub] }) },
    ttl: { AccessToken: seconds, IdToken: seconds },
    rotateRefreshToken: true,
    ...settings(url),
  });
  const space = workspace(FILES);
  const args = ["lib", "--oauth-issuer", provider.issuer, "--oauth-resource", `${url}mcp`, "--admin-roles", "admin"];
  const clock = { NODE_OPTIONS: `--import ${pathToFileURL(join(space.cwd, "clock.mjs"))}` };
  let aheadMs = 0;

  async function addReplica(ownEnv = env, port = 0) {
    const running = space.start(["serve", ...args, ...flags, "--catalogue", "--port", `${port}`], {
      ...clock,
      ...ownEnv,
    });
    const replica = { ...running, url: await running.until(/http:\/\/\S+\/mcp/) };
    replicas.push(replica.url);
    const stop = async () => {
      replicas.splice(replicas.indexOf(replica.url), 1);
      replica.child.kill();
      await replica.ended;
    };
    return { ...replica, stop };
  }

  /** Goes to the issuer as often as the catalogue sends the browser there. */
  async function signInAs(login: string) {
    const cookies = new Map();
    const trips = [];
    const browser = () => visitorAt(url, [...cookies.values()].join("; "));
    for (let response = await browser().get("sign-in"); ; ) {
      for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0]);
      const location = response.headers.get("location");
      if (!location.startsWith(provider.issuer)) return withKeys({ ...browser(), trips, location });
      trips.push(Object.fromEntries(new URL(location).searchParams));
      response = await browser().get("callback", (await signIn(location, login, "/catalogue/callback")).searchParams);
    }
  }

  const call = (key: string, method: string, at = `${url}mcp`) => post(at, rpc(method), bearer(key));
  return {
    url,
    space,
    provider,
    accounts,
    roles,
    addReplica,
    signInAs,
    call,
    serveWithoutCatalogue: () => space.serveHttp([...args, ...flags], { ...clock, ...env }),
    first: await addReplica(env, nginx?.ports[0]),
    pass(ms: number) {
      aheadMs += ms;
      space.write("ahead.txt", String(aheadMs));
    },
    /** The names of the key's prompts, or how it is refused. */
    async seenWith(key: string, at?: string) {
      const { status, headers, result } = await call(key, "prompts/list", at);
      if (status === 200) return result.prompts.map(({ name }) => name).sort();
      return headers["www-authenticate"]?.includes('key="removed"') ? "removed" : status;
    },
  };
}

function withKeys(visitor) {
  const makeKey = async (label = "Laptop") => (await visitor.post("keys", { label })).json();
  return { ...visitor, makeKey };
}
