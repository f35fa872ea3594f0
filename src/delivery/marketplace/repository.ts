import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { open, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { MCPError } from "../../framework/protocol/errors.js";
import { shorten } from "../../framework/support/text.js";
import type { Download } from "../../framework/transport/http/download.js";
import { type GitRequest, type TreeFile, uploadPack, writeRepository } from "./git.js";
import { makeScratchFolder } from "./scratch.js";
import type { Turns } from "./turns.js";

/** A list of refs is kept in memory, and a pack in a file. */
export type GitAnswer = Uint8Array | { readonly path: string; readonly size: number };

type MakeFiles = () => Promise<readonly TreeFile[]>;

const MOST_ANSWERS = 32;
/** Each version of git asks in its own words, and so gets its own pack. Together they may be this many times the files' size. */
const MOST_PACKED_TIMES = 4;
const ENTRY_BYTES = 256;
const SMALL_ANSWER_BYTES = 1024;
const OVERHEAD_BYTES = 64 * 1024;
/** What HTTP adds to git's first answer in protocol 0. */
const SERVICE_LINE = "001e# service=git-upload-pack\n0000";

/**
 * One commit, in a repository of its own, since protocol 2 gives out any object by its id. It never changes, so git is
 * asked each question once.
 */
export class Repository {
  readonly madeAt = Date.now();
  /** Requests that have yet to get their answer. */
  users = 0;
  readonly #turns: Turns;
  readonly #answers = new Map<string, GitAnswer>();
  readonly #underWay = new Map<string, Promise<GitAnswer>>();
  #treeBytes = OVERHEAD_BYTES;
  #answerBytes = 0;
  #folder: Promise<string> | undefined;

  constructor(turns: Turns) {
    this.#turns = turns;
  }

  /** What it takes of the disk, at most. */
  get bytes(): number {
    return this.#treeBytes + this.#answerBytes;
  }

  /** `makeFiles` is not kept, as it would keep its whole release in memory. */
  async answer(request: GitRequest, makeFiles: MakeFiles, callerId: string): Promise<GitAnswer> {
    const { version, body } = request;
    const key = `${version} ${body ? createHash("sha256").update(body).digest("base64") : ""}`;
    const known = this.#answers.get(key);
    if (known && (known instanceof Uint8Array || existsSync(known.path))) return known;
    let answer = this.#underWay.get(key);
    if (!answer) {
      const ask = async (): Promise<GitAnswer> => this.#ask(await this.written(makeFiles), key, request);
      answer = this.#turns.run(callerId, ask).finally(() => this.#underWay.delete(key));
      this.#underWay.set(key, answer);
    }
    return answer;
  }

  async remove(): Promise<void> {
    const folder = await this.#folder?.catch(() => undefined);
    if (folder) await rm(folder, { recursive: true, force: true });
  }

  async #ask(folder: string, key: string, request: GitRequest): Promise<GitAnswer> {
    const path = join(folder, `answer-${randomUUID()}`);
    const file = await open(path, "wx");
    let kept: GitAnswer | undefined;
    try {
      if (request.version === 0 && !request.body) await file.write(SERVICE_LINE);
      const complaint = await uploadPack(folder, request, file.fd);
      if (complaint !== undefined) throw refusal(complaint);
      const { size } = await file.stat();
      kept = size <= SMALL_ANSWER_BYTES ? await readFile(path) : { path, size };
    } finally {
      await file.close();
      if (!kept || kept instanceof Uint8Array) await rm(path, { force: true });
    }
    await this.#keep(key, kept);
    return kept;
  }

  async #keep(key: string, answer: GitAnswer): Promise<void> {
    this.#answers.set(key, answer);
    if ("path" in answer) this.#answerBytes += answer.size;
    for (const [oldKey, old] of this.#answers) {
      const hasRoom = this.#answers.size <= MOST_ANSWERS && this.#answerBytes <= MOST_PACKED_TIMES * this.#treeBytes;
      if (hasRoom || old === answer) return;
      this.#answers.delete(oldKey);
      if (old instanceof Uint8Array) continue;
      this.#answerBytes -= old.size;
      await rm(old.path, { force: true });
    }
  }

  /** Gives its folder. It is written again after a failure, and if its folder has been deleted. */
  async written(makeFiles: MakeFiles): Promise<string> {
    const earlier = this.#folder;
    const folder = await earlier?.catch(() => undefined);
    if (folder && existsSync(folder)) return folder;
    if (this.#folder === earlier) this.#folder = this.#write(makeFiles);
    return this.#folder as Promise<string>;
  }

  async #write(makeFiles: MakeFiles): Promise<string> {
    const files = await makeFiles();
    const folder = await makeScratchFolder();
    try {
      await writeRepository(folder, files);
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      throw error;
    }
    this.#treeBytes = files.reduce((sum, { bytes }) => sum + bytes.length + ENTRY_BYTES, OVERHEAD_BYTES);
    this.#answerBytes = 0;
    this.#answers.clear();
    return folder;
  }
}

function refusal(complaint: string): MCPError {
  if (!complaint.includes("not our ref")) return new MCPError(`The server's git says: ${shorten(complaint)}`);
  return new MCPError("That is not in your marketplace. If the library has just changed, try again.");
}

export async function openAnswer(answer: GitAnswer): Promise<Uint8Array | Download> {
  if (answer instanceof Uint8Array) return answer;
  const file = await open(answer.path);
  return {
    size: answer.size,
    async read(position, length) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
      if (bytesRead === 0) throw new Error(`${answer.path} has been cut short`);
      return buffer.subarray(0, bytesRead);
    },
    close: () => file.close(),
  };
}
