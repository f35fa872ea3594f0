import type { MCPServer } from "../../index.js";
import { type ConnectOptions, TestClient } from "./test-client.js";

export type { ConnectOptions, ElicitAnswer, ElicitQuestion, TestClient } from "./test-client.js";

/**
 * A client with no socket and no token, on the real pipeline.
 *
 * @example
 * const client = connect(server, { as: { roles: ["sre"] } });
 * const { messages } = await client.getPrompt("review", { language: "go" });
 */
export function connect(server: MCPServer, options: ConnectOptions = {}): TestClient {
  return new TestClient(server, options);
}
