import type { GitRequest, TreeFile } from "./git.js";
import { type GitAnswer, Repository } from "./repository.js";
import { Turns } from "./turns.js";

export interface Tree {
  /** Equal for equal files. */
  readonly digest: string;
  /** For when its repository has given way. */
  makeFiles(): Promise<readonly TreeFile[]>;
}

const GITS_AT_ONCE = 4;
const MOST_REPOSITORIES = 1024;
const MOST_BYTES = 2 ** 30;
/** Systems delete temporary files that are some days old, and git would serve what is left. */
const LONGEST_LIFE_MS = 86_400_000;

/** A repository for each set of files, whoever asks for it. Those unused for longest give way. */
export class Repositories {
  /** By the digest of their files, the latest used last. */
  readonly #repositories = new Map<string, Repository>();
  readonly #turns = new Turns(GITS_AT_ONCE);

  async write(digest: string, files: readonly TreeFile[]): Promise<void> {
    await this.#use(digest, (repository) => repository.written(async () => files));
  }

  answer({ digest, makeFiles }: Tree, request: GitRequest, callerId: string): Promise<GitAnswer> {
    return this.#use(digest, (repository) => repository.answer(request, makeFiles, callerId));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#repositories.keys()].map((digest) => this.#remove(digest)));
  }

  async #use<Result>(digest: string, work: (repository: Repository) => Promise<Result>): Promise<Result> {
    const repository = this.#take(digest);
    const bytesBefore = repository.bytes;
    repository.users++;
    try {
      return await work(repository);
    } finally {
      if (repository.bytes !== bytesBefore || this.#repositories.size > MOST_REPOSITORIES) this.#trim();
      repository.users--;
    }
  }

  #take(digest: string): Repository {
    const known = this.#repositories.get(digest);
    if (known?.users === 0 && known.madeAt + LONGEST_LIFE_MS < Date.now()) void this.#remove(digest);
    const repository = this.#repositories.get(digest) ?? new Repository(this.#turns);
    this.#repositories.delete(digest);
    this.#repositories.set(digest, repository);
    return repository;
  }

  #trim(): void {
    let total = 0;
    for (const { bytes } of this.#repositories.values()) total += bytes;
    for (const [digest, { bytes, users }] of this.#repositories) {
      if (total <= MOST_BYTES && this.#repositories.size <= MOST_REPOSITORIES) return;
      if (users > 0) continue;
      total -= bytes;
      void this.#remove(digest);
    }
  }

  async #remove(digest: string): Promise<void> {
    const repository = this.#repositories.get(digest);
    this.#repositories.delete(digest);
    // What cannot be deleted now goes when the process ends.
    await repository?.remove().catch(() => {});
  }
}
