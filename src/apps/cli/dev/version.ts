import type { MCPServer } from "../../../index.js";
import { DevInventory } from "./inventory.js";

export type InventoryQuestion = keyof DevInventory;

/** A server, in this process or in another. */
export interface ServerVersion {
  /** Whether another is to take its place. */
  readonly isRetired: boolean;
  /** Answers a request to /mcp, as the caller that its query string names. */
  serve(request: Request): Promise<Response>;
  ask<Name extends InventoryQuestion>(
    name: Name,
    ...args: Parameters<DevInventory[Name]>
  ): Promise<ReturnType<DevInventory[Name]>>;
  /** Has the page read everything again. */
  announce(): void;
  /** Tells its clients of a change, and lets the calls under way finish. */
  retire(): Promise<void>;
}

export class LocalVersion implements ServerVersion {
  isRetired = false;
  readonly #server: MCPServer;
  readonly #inventory: DevInventory;

  constructor(server: MCPServer) {
    this.#server = server;
    this.#inventory = new DevInventory(server);
  }

  serve(request: Request): Promise<Response> {
    return this.#server.fetchAs(this.#inventory.callerFor(new URL(request.url).search), request);
  }

  async ask<Name extends InventoryQuestion>(
    name: Name,
    ...args: Parameters<DevInventory[Name]>
  ): Promise<ReturnType<DevInventory[Name]>> {
    return Reflect.apply(this.#inventory[name], this.#inventory, args);
  }

  announce(): void {
    this.#inventory.forget();
    void this.#server.sendPromptsListChanged();
  }

  async retire(): Promise<void> {
    this.isRetired = true;
    const server = this.#server;
    await Promise.all([
      server.sendPromptsListChanged(),
      server.sendToolsListChanged(),
      server.sendResourcesListChanged(),
    ]);
    await server.close();
  }
}
