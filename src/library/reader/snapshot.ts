import type { Host } from "../../framework/hosts/host.js";
import type { FilePrompt, Library, Source } from "../../framework/sources/library.js";
import { Registry } from "../../framework/sources/registry.js";
import type { LoadReport, Problem } from "../formats/report.js";
import type { FileTree } from "../trees/tree.js";
import type { MissingEntry } from "./access/header-errors.js";
import type { LibraryAccess } from "./access/library-access.js";
import type { Fetches } from "./manifest/fetch-sources.js";
import type { Manifest } from "./manifest/manifest.js";
import { isSameNaming, type LibraryNames, type NameReport, reportOnNames, type Settled } from "./name-report.js";
import type { BuiltSource } from "./source/build.js";

export type Findings = Pick<LoadReport, "folders" | "problems" | "skipped">;

/** What one reading leaves for the next. */
interface Reusable {
  fetches: Fetches;
  sources: ReadonlyMap<string, BuiltSource>;
}

/** All that a later reading needs of one, to share what has not changed. */
export interface SharedBuilds {
  readonly reusable: Pick<Reusable, "sources">;
}

/** What a library was read from. */
interface ReadingOrigin {
  /** The library's own files, whether or not a source is among them. */
  tree: FileTree;
  /** Absent if there is none, or it cannot be read. */
  manifest?: Manifest;
  /** Set if the manifest cannot be read, or is needed and missing. The library is then empty. */
  failure?: Problem;
  /** Nothing says whom it is for, so a server with keys or OAuth may not serve it. */
  isOpenByOmission: boolean;
  missingEntries: readonly MissingEntry[];
}

/** One reading of a library. It holds nothing of the reading before it but what they share. */
export class Snapshot {
  readonly library: Library;
  readonly #naming: LibraryNames;
  /** Kept only while nothing clashes, since whether a clash is an error depends on the files' text. */
  #names: NameReport | undefined;
  #report: LoadReport | undefined;

  constructor(
    naming: LibraryNames,
    readonly findings: Findings,
    readonly origin: ReadingOrigin,
    readonly access: LibraryAccess,
    readonly reusable: Reusable,
    previous: Snapshot | undefined,
  ) {
    this.library = naming.library;
    this.#naming = naming;
    if (previous && isSameNaming(previous.#naming, naming)) this.#names = previous.#names;
  }

  /** As if it were served alone. */
  get report(): LoadReport {
    this.#report ??= this.#withNames(this.#names ?? this.#namesIn(settledAlone(this.library)));
    return this.#report;
  }

  /** As it is served, beside code and other libraries. */
  reportWhen(settled: Settled): LoadReport {
    const known = settled.clashes.length === 0 ? this.#names : undefined;
    return this.#withNames(known ?? this.#namesIn(settled));
  }

  /** What it has built that `base` has not. That is far less to keep than all of it. */
  beyond(base: Snapshot): SharedBuilds {
    const sources = new Map<string, BuiltSource>();
    for (const [key, built] of this.reusable.sources) {
      const theirs = base.reusable.sources.get(key)?.kept;
      const own = [...built.kept].filter(([id, kept]) => kept !== theirs?.get(id));
      sources.set(key, { ...built, kept: new Map(own) });
    }
    return { reusable: { sources } };
  }

  /** What these hosts cannot do with its prompts. */
  async problemsIn(hosts: readonly Host[]): Promise<Problem[]> {
    const { adviseForHosts } = await import("../../framework/prompts/host-advice.js");
    const problems: Problem[] = [];
    for (const prompt of settledAlone(this.library).view.list("prompt")) {
      const { published, prompt: own } = prompt.entry;
      const ignored = this.#naming.ignored[this.library.sources.indexOf(published?.source as Source)];
      const place = { file: (own as FilePrompt).file.path, line: 1, severity: "warning" } as const;
      for (const { id, message } of await adviseForHosts(prompt, hosts)) {
        if (!ignored?.includes(id)) problems.push({ id, ...place, message });
      }
    }
    return problems;
  }

  #namesIn(settled: Settled): NameReport {
    const names = reportOnNames(this.#naming, settled);
    this.#names = settled.clashes.length === 0 ? names : undefined;
    return names;
  }

  #withNames({ prompts, skills, problems }: NameReport): LoadReport {
    const components = this.library.sources.flatMap(({ prefix, components = [] }) =>
      components.map(({ kind, names, file }) => ({
        kind,
        name: prefix ? `${prefix}.${names[0]}` : names[0],
        file: file.path,
      })),
    );
    const { folders, skipped } = this.findings;
    return { folders, prompts, skills, components, problems: [...this.findings.problems, ...problems], skipped };
  }
}

function settledAlone({ sources, aliases }: Library): Settled {
  const registry = new Registry();
  const clashes = registry.publish(registry, { sources, aliases });
  return { view: registry.everything(), clashes };
}
