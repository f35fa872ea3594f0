import type { Caller } from "../access/caller.js";
import type { MemoryBudget } from "../core/limits/memory-budget.js";
import type { Payload } from "../protocol/encode.js";
import type { MCPError } from "../protocol/errors.js";
import { sleep } from "../support/timers.js";
import { Connection } from "./connection.js";
import type { Inbox } from "./inbox.js";
import { LineReader } from "./line-reader.js";
import type { OpenTransport } from "./open-transport.js";
import { OutputQueue, PIECE_BYTES } from "./output-queue.js";

/** After these, async handlers get to answer, so that a host that is not reading is noticed before more begin. */
const LINES_IN_A_TURN = 8;
const POLL_MS = 5;
const LAST_WRITE_MS = 100;
const settled = Promise.resolve();

/** The host is the only client, so it is never dropped. While it does not read, its requests wait. */
class Stdout extends OutputQueue {
  onDrained: (() => void) | undefined;

  constructor(memory: MemoryBudget, callerId: string | undefined) {
    const { stdout, stderr } = process;
    // Whatever else the program prints would corrupt the protocol.
    const write = Object.getPrototypeOf(stdout).write.bind(stdout) as typeof stdout.write;
    stdout.write = stderr.write.bind(stderr);
    const nothing = (): void => {};
    const onDrain = (listener: () => void): void => void stdout.on("drain", listener);
    const onClose = (listener: () => void): void => void stdout.on("error", listener);
    super({ write: (piece) => write(piece), onDrain, onClose, end: nothing, abort: nothing }, memory, callerId);
  }

  get isFlushed(): boolean {
    return !this.isOpen || (this.backlog === 0 && process.stdout.writableLength === 0);
  }

  protected override drained(): void {
    super.drained();
    this.onDrained?.();
  }

  protected override awaitClient(): void {}
}

/** Serves stdin and stdout. */
export class Stdio implements OpenTransport {
  readonly #connection: Connection;
  readonly #stdout: Stdout;
  readonly #reader: LineReader;
  readonly #readAheadBytes: number;
  readonly #onHostGone: () => void;
  /** Lines that have been read and not yet served, from `#next` on. */
  #lines: (string | MCPError)[] = [];
  #next = 0;
  #bytesAhead = 0;
  /** The answers to lines that came together leave in one write. */
  #unsent = "";
  #isTurnDue = false;
  #hasInputEnded = false;

  /** `onHostGone` runs when the host closes stdin or stdout. */
  constructor(inbox: Inbox, memory: MemoryBudget, caller: Caller | undefined, onHostGone: () => void) {
    this.#connection = new Connection(inbox, caller, (message) => this.#send(message));
    this.#stdout = new Stdout(memory, caller?.id).open();
    this.#stdout.onDrained = () => this.#scheduleTurn();
    this.#readAheadBytes = inbox.messageBytes;
    this.#reader = new LineReader(inbox.messageBytes, (line) => this.#lines.push(line));
    this.#onHostGone = onHostGone;
    process.stdin.on("data", this.#read).on("end", this.#leave).on("error", this.#leave);
    process.stdout.on("error", this.#leave);
    process.stderr.on("error", () => {});
  }

  /** Reading goes on while calls finish, since they may be waiting for a reply. */
  stopAccepting(): void {}

  settle(deadline: number): Promise<void> {
    return until(() => this.#lines.length === 0 || !this.#stdout.isOpen, deadline);
  }

  async close(deadline: number): Promise<void> {
    process.stdin.off("data", this.#read).off("end", this.#leave).pause();
    this.#lines = [];
    this.#flush();
    await until(() => this.#stdout.isFlushed, Math.max(deadline, Date.now() + LAST_WRITE_MS));
  }

  /** It reads ahead of a host that does not read, or it would never see the end of stdin. */
  readonly #read = (chunk: Buffer): void => {
    this.#reader.push(chunk);
    this.#bytesAhead += chunk.length;
    if (this.#bytesAhead > this.#readAheadBytes) process.stdin.pause();
    if (!this.#isTurnDue) this.#takeTurn();
  };

  readonly #leave = (): void => {
    this.#reader.endLine();
    this.#hasInputEnded = true;
    if (!this.#isTurnDue) this.#takeTurn();
    this.#onHostGone();
  };

  readonly #takeTurn = (): void => {
    this.#isTurnDue = false;
    const first = this.#next;
    const end = Math.min(first + LINES_IN_A_TURN, this.#lines.length);
    while (this.#next < end && !this.#stdout.isBlocked) this.#serve(this.#lines[this.#next++] as string | MCPError);
    if (this.#next > first) {
      this.#scheduleTurn();
      return;
    }
    this.#flush();
    if (this.#next < this.#lines.length) return;
    if (this.#bytesAhead > this.#readAheadBytes) process.stdin.resume();
    this.#lines = [];
    this.#next = this.#bytesAhead = 0;
    if (this.#hasInputEnded) this.#connection.close();
  };

  #serve(line: string | MCPError): void {
    if (typeof line !== "string" || line.trim()) this.#connection.receive(line);
  }

  /** A tick that a promise sets runs once all the promises that are ready have. */
  #scheduleTurn(): void {
    if (this.#isTurnDue) return;
    this.#isTurnDue = true;
    void settled.then(() => process.nextTick(this.#takeTurn));
  }

  #send(message: Payload): void {
    if (typeof message === "string") {
      this.#unsent += `${message}\n`;
    } else {
      // A list's bytes go as they are.
      this.#unsent += message.head;
      this.#flush();
      this.#stdout.push(message.tail);
      this.#unsent = "\n";
    }
    if (this.#unsent.length > PIECE_BYTES / 2) this.#flush();
    this.#scheduleTurn();
  }

  #flush(): void {
    if (this.#unsent) this.#stdout.push(this.#unsent);
    this.#unsent = "";
  }
}

async function until(isDone: () => boolean, deadline: number): Promise<void> {
  while (!isDone() && Date.now() < deadline) await sleep(POLL_MS);
}
