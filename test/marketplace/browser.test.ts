import { expect, test } from "vitest";
import { startCompany } from "../catalogue/people.js";
import { openAtIssuer, SECRET } from "../catalogue/serve.js";
import { freePort, startNginx } from "../cluster/programs.js";
import { needs, ownRedis, untilTestEnds } from "../cluster/support.js";
import { expectTexts, inBrowser } from "../support/browser.js";
import { clone } from "./support.js";

/** They make a token of more than 4 KB. */
const MANY_ROLES = ["sre", ...Array.from({ length: 120 }, (_, index) => `a-group-with-a-name-${index}`)];

inBrowser("behind nginx, with three replicas", () => {
  test("a long token leads from the sign-in to lines that work, while one restarts", {
    ...needs("redis-server", "nginx"),
    timeout: 180_000,
  }, async () => {
    const ports = [await freePort(), await freePort(), await freePort()];
    const nginx = { ...untilTestEnds(await startNginx(ports)), ports };
    const company = await startCompany({ nginx, flags: ["--redis", (await ownRedis()).url] });
    await Promise.all(ports.slice(1).map((port) => company.addReplica(SECRET, port)));
    company.roles.ada = MANY_ROLES;
    company.accounts.ada.name = "ada";

    const { page, button, clipboard } = await openAtIssuer(company.url, company.provider.issuer, "ada");
    const restarted = company.first.stop().then(() => company.addReplica(SECRET, ports[0]));
    await page.getByRole("link", { name: "Connect your host" }).click();
    await page.getByLabel("Claude Code").check();
    await button("Make my key").first().click();
    await button("Copy the lines").click();
    await expect.poll(clipboard).toContain("@127.0.0.1");
    const [marketplace] = /http:[^\s']+\.git/.exec(await clipboard());
    expect((await clone(marketplace)).text).toContain("Page the lead");
    await expectTexts(page.locator("main").getByRole("status")).toEqual(["Claude Code has connected."]);
    await restarted;
  });
});
