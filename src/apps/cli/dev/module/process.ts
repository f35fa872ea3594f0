import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { proxy } from "hono/proxy";
import { installation } from "../../installation.js";
import type { DevInventory } from "../inventory.js";
import type { InventoryQuestion, ServerVersion } from "../version.js";
import type { Failed, Loaded, ProcessOrder, ProcessReport } from "./messages.js";

/** How long a retired version has to finish its calls and run its `onClose`. */
const GRACE_MS = 15_000;

/** One version of a module, in a process of its own, so that its timers, ports and memory end with it. */
export class VersionProcess implements ServerVersion {
  isRetired = false;
  /** Resolves to its signal or exit code. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess;
  #origin = "";

  constructor(entry: string) {
    const script = join(installation.dist, "dev-process.js");
    // Whatever a module prints goes to stderr.
    this.#child = fork(script, [entry], { stdio: ["ignore", 2, 2, "ipc"] });
    this.ended = new Promise((resolve) => {
      this.#child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
      this.#child.on("error", (error) => resolve(error.message));
    });
  }

  load(saved: string, onReport: (report: Loaded | Failed) => void): void {
    this.#child.on("message", ({ cuecard: report }: ProcessReport) => {
      if (report && "port" in report) this.#origin = `http://127.0.0.1:${report.port}`;
      if (report) onReport(report);
    });
    this.#order({ type: "load", saved });
  }

  serve(request: Request): Promise<Response> {
    return proxy(`${this.#origin}/mcp${new URL(request.url).search}`, { raw: request });
  }

  async ask<Name extends InventoryQuestion>(
    name: Name,
    ...args: Parameters<DevInventory[Name]>
  ): Promise<ReturnType<DevInventory[Name]>> {
    const response = await fetch(`${this.#origin}/ask`, { method: "POST", body: JSON.stringify([name, ...args]) });
    return (await response.json()) as ReturnType<DevInventory[Name]>;
  }

  announce(): void {
    this.#order({ type: "announce" });
  }

  async retire(): Promise<void> {
    this.isRetired = true;
    this.#order({ type: "retire" });
    const timer = setTimeout(() => this.kill(), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  async kill(): Promise<void> {
    this.isRetired = true;
    this.#child.kill("SIGKILL");
    await this.ended;
  }

  /** An order to a process that has gone is dropped. `ended` tells of that. */
  #order(order: ProcessOrder): void {
    this.#child.send(order, () => {});
  }
}
