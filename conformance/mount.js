// `npm run conformance:mount`: the required server scenarios, against a server that has nothing but a mount of the fixture.

import { MCPServer } from "cuecard";
import { runSuite, startFixture } from "./suite.js";

const fixture = await startFixture();
const server = new MCPServer({ name: "cuecard-mount", version: "1.0.0" });
try {
  await server.mount(fixture.url);
  const { url } = await server.listen(0);
  process.exitCode = (await runSuite(url, { isRequiredOnly: true })) ? 0 : 1;
} finally {
  await server.close();
  await fixture.stop();
}
