// Long answers other than MCP's, which count against the same budget.

import { Hold, type MemoryBudget, SMALL_BYTES } from "../../core/limits/memory-budget.js";
import type { MCPError } from "../../protocol/errors.js";
import { PIECE_BYTES, type Sink } from "../output-queue.js";
import { headersOf } from "./http-error.js";

/** A body that is read a piece at a time, as the client takes it. */
export interface Download {
  readonly size: number;
  /** Gives at least one byte, and at most `length`. */
  read(position: number, length: number): Promise<Uint8Array>;
  /** Called once, however the transfer ends. */
  close(): Promise<void>;
}

/** Opens the sink only if the budget has room for a piece. A client that stops reading is cut off. */
export async function sendDownload(download: Download, hold: Hold, open: () => Sink): Promise<void> {
  let sink: Sink | undefined;
  let isOpen = true;
  let wake = (): void => {};
  const stop = (): void => {
    isOpen = false;
    wake();
  };
  try {
    hold.take(PIECE_BYTES);
    sink = open();
    sink.onDrain(() => wake());
    sink.onClose(stop);
    let sent = 0;
    while (isOpen && sent < download.size) {
      const piece = await download.read(sent, PIECE_BYTES);
      sent += piece.length;
      if (!isOpen || sink.write(piece)) continue;
      hold.awaitTransfer(stop);
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      hold.resume();
    }
    if (isOpen) sink.end();
    else sink.abort();
  } catch (error) {
    sink?.abort();
    throw error;
  } finally {
    hold.release();
    await download.close();
  }
}

/** The same response, whose bytes count against the budget until they are read. With no room, it is a 503. */
export async function withinBudget(response: Response, memory: MemoryBudget): Promise<Response> {
  // A stream of events is the endpoint's, and so is counted already.
  if (!response.body || response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
  const bytes = new Uint8Array(await response.arrayBuffer());
  const headers = new Headers(response.headers);
  headers.set("content-length", `${bytes.length}`);
  return holdResponse(bytes, { status: response.status, headers }, memory);
}

function holdResponse(bytes: Uint8Array, init: ResponseInit, memory: MemoryBudget): Response {
  if (bytes.length <= SMALL_BYTES) return new Response(bytes, init);
  const hold = new Hold(memory, undefined);
  try {
    hold.take(bytes.length);
  } catch (refusal) {
    return new Response((refusal as MCPError).message, { status: 503, headers: headersOf(refusal as MCPError) });
  }

  let unread: Uint8Array = bytes;
  const release = (): void => {
    unread = new Uint8Array();
    hold.release();
  };
  const awaitClient = (controller: ReadableStreamDefaultController): void =>
    hold.awaitTransfer(() => {
      release();
      controller.error(new Error("The client stopped reading"));
    });
  const pull = (controller: ReadableStreamDefaultController): void => {
    // A copy, since a piece that waits in a socket would keep all the bytes alive.
    controller.enqueue(new Uint8Array(unread.subarray(0, PIECE_BYTES)));
    unread = unread.subarray(PIECE_BYTES);
    if (unread.length > 0) {
      awaitClient(controller);
    } else {
      release();
      controller.close();
    }
  };
  return new Response(new ReadableStream({ start: awaitClient, pull, cancel: release }), init);
}
