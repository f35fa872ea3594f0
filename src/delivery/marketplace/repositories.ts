import type { Edition } from "./editions.js";
import type { GitRequest } from "./git.js";
import { type GitAnswer, Repository } from "./repository.js";
import type { Turns } from "./turns.js";

const MOST_REPOSITORIES = 1024;
const MOST_BYTES = 2 ** 30;
/** Systems delete temporary files that are some days old, and git would serve what is left. */
const LONGEST_LIFE_MS = 86_400_000;

/** A repository for each set of files, whoever asks for it. Those unused for longest give way. */
export class Repositories {
  /** By the digest of their files, the latest used last. */
  readonly #repositories = new Map<string, Repository>();
  readonly #turns: Turns;

  constructor(turns: Turns) {
    this.#turns = turns;
  }

  async answer(edition: Edition, request: GitRequest, callerId: string): Promise<GitAnswer> {
    const repository = this.#take(edition.digest);
    const bytesBefore = repository.bytes;
    repository.users++;
    try {
      return await repository.answer(request, edition.files, callerId);
    } finally {
      if (repository.bytes !== bytesBefore || this.#repositories.size > MOST_REPOSITORIES) this.#trim();
      repository.users--;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#repositories.keys()].map((digest) => this.#remove(digest)));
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
