import type { PromptFile } from "../../../framework/sources/library.js";
import type { CompiledPrompt } from "../../formats/compile.js";
import { digestOf, jointDigest } from "../../formats/digest.js";
import { type Render, renderer, type UsedFile } from "../../formats/render.js";
import { joinPath } from "../../trees/paths.js";
import type { ReadFile } from "./scan.js";

/** A prompt's file, as a server has it. */
export class CompiledPromptFile implements PromptFile {
  readonly path: string;
  #digest: string | undefined;
  readonly #folder: string;

  /** `folder` is the source's, in the library. */
  constructor(
    folder: string,
    path: string,
    readonly read: ReadFile,
  ) {
    this.#folder = folder;
    this.path = joinPath(folder, path);
  }

  get compiled(): CompiledPrompt {
    return this.read.item as CompiledPrompt;
  }

  get dialect(): string {
    return this.compiled.dialect;
  }

  get bytes(): Buffer {
    return this.read.bytes;
  }

  get digest(): string {
    this.#digest ??= jointDigest(this.bytes, this.#usedFiles());
    return this.#digest;
  }

  get used(): (UsedFile & { digest: string })[] {
    return this.#usedFiles().map((file) => ({
      ...file,
      path: joinPath(this.#folder, file.path),
      digest: digestOf(file.bytes),
    }));
  }

  get formula(): string | undefined {
    return this.compiled.formula;
  }

  renderer(): Render {
    return renderer(this.compiled.dialect, this.bytes, this.#usedFiles());
  }

  #usedFiles(): UsedFile[] {
    return this.read.lookups.flatMap(({ reference, isAttached, found }) =>
      found ? { reference, isAttached, path: found.path, bytes: found.bytes } : [],
    );
  }
}
