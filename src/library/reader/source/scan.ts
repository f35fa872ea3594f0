// The first half of reading a source: which files it has, and what each compiles to. Nothing here asks who sees them.

import { type CompiledFile, compile } from "../../formats/compile.js";
import { splitMarkdown } from "../../formats/header/split.js";
import { errorIn } from "../../formats/report.js";
import { decode } from "../../formats/text.js";
import { isInside } from "../../trees/paths.js";
import type { CompileCache } from "../compile-cache.js";
import { type Candidate, type Discovery, discover } from "../folder/discover.js";
import { whyNotPrompt } from "../folder/documents.js";
import { Folder, type FolderEntry } from "../folder/folder.js";
import type { Ignored } from "../folder/ignored.js";
import { type Lookup, References } from "../folder/references.js";
import { type PlacedFile, SourceScope } from "../folder/scope.js";
import { FILE_KINDS } from "../kinds.js";
import { isInHostsHome } from "../layouts/host-folders.js";
import type { PluginFolder } from "../layouts/item-folder.js";
import { layoutOfSource, type Standing } from "../layouts/layout.js";
import { PLUGIN_SETTINGS } from "../layouts/plugins.js";
import type { OpenSource } from "../sources.js";
import { findNamedFiles } from "./named-files.js";

/** A file's bytes and what they compile to. Readings share it for as long as neither it nor what it uses changes. */
export interface ReadFile extends CompiledFile {
  /** All that the result depends on besides `bytes` and `lookups`. */
  readonly setting: string;
  readonly bytes: Buffer;
  readonly lookups: readonly Lookup[];
}

/** A candidate, once it has been read. */
export interface Scanned {
  readonly id: string;
  readonly candidate: Candidate;
  readonly now: ReadFile;
  /** The same or, for a broken file in a watched folder, its last good reading. */
  readonly served: ReadFile;
  /** What it renders or attaches, and of those, what it attaches. */
  readonly used: readonly FolderEntry[];
  readonly attached: readonly FolderEntry[];
  /** The files that its text names. */
  readonly named: readonly PlacedFile[];
}

export interface Scan {
  source: OpenSource;
  scope: SourceScope;
  discovery: Discovery;
  items: Scanned[];
  plugins: Map<PluginFolder, PlacedFile[]>;
}

interface ScanOptions {
  ignored: Ignored;
  /** The real folders of all the sources that share its tree. */
  neighbours: readonly string[];
  standing: Standing;
  /** What earlier readings made of a file, the latest first. */
  earlier(id: string): readonly Pick<Scanned, "now" | "served">[];
  cache: CompileCache | undefined;
  keepsLastGood: boolean;
  isThorough: boolean;
}

const NO_FILES: readonly never[] = [];
const NO_BYTES = Buffer.alloc(0);

export async function scanSource(source: OpenSource, options: ScanOptions): Promise<Scan> {
  const { tree, real, location, spec, followsLinks } = source;
  const { neighbours, ignored, standing } = options;
  // People keep their own commands in a folder of dotfiles, and link to them from where the host looks.
  const mayLeave = (link: string, end: string): boolean =>
    followsLinks ||
    spec.git !== undefined ||
    neighbours.some((folder) => isInside(end, folder)) ||
    isInHostsHome(`${location}/${link}`);
  const inner = neighbours.filter((folder) => folder !== real && isInside(folder, real));
  const scope = new SourceScope(new Folder(tree, real, mayLeave), location, ignored, inner);
  scope.layout = layoutOfSource(scope.folder, location, standing, scope.problems);

  const discovery = discover(scope);
  const items: Scanned[] = [];
  for (const candidate of discovery.candidates) items.push(await scanItem(scope, candidate, options));
  const plugins = new Map<PluginFolder, PlacedFile[]>();
  for (const plugin of discovery.plugins) {
    const folder = scope.folder.find(plugin.path);
    if (folder?.kind !== "folder" || scope.isInInnerSource(folder)) continue;
    plugins.set(plugin, scope.filesUnder(folder, folder, { expected: PLUGIN_SETTINGS }));
  }
  return { source, scope, discovery, items, plugins };
}

async function scanItem(scope: SourceScope, candidate: Candidate, options: ScanOptions): Promise<Scanned> {
  const { file, kind, name, place } = candidate;
  const id = place.inline === undefined ? file.path : `${file.path}#${place.plugin?.name}:${kind}:${name}`;
  const references = new References(scope, file);
  const earlier = options.earlier(id);
  const now = await readAndCompile(scope, candidate, references, earlier, options);
  const last = options.keepsLastGood && !now.item && !now.skipped ? earlier[0]?.served : undefined;
  const served = last && mayStay(scope, last, now) ? last : now;

  const filesIn = (lookups: readonly Lookup[]): readonly FolderEntry[] =>
    lookups.length === 0 ? NO_FILES : lookups.flatMap(({ found }) => (found && scope.folder.find(found.path)) || []);
  const attached = filesIn(served.lookups.filter(({ isAttached }) => isAttached));
  const named = served.item ? findNamedFiles(scope, candidate, served.item) : NO_FILES;
  return { id, candidate, now, served, used: filesIn(served.lookups), attached, named };
}

async function readAndCompile(
  scope: SourceScope,
  { file, kind, name, dialect, inCommands, place, own }: Candidate,
  references: References,
  earlier: readonly Pick<Scanned, "now">[],
  { cache, isThorough }: ScanOptions,
): Promise<ReadFile> {
  const setting = `${kind} ${dialect?.name} ${inCommands} ${name}`;
  let bytes: Buffer;
  try {
    bytes = place.inline === undefined ? scope.folder.read(file) : Buffer.from(place.inline);
  } catch (error) {
    return { setting, bytes: NO_BYTES, lookups: NO_FILES, problems: [errorIn(file.path, error)] };
  }
  const known = earlier.find(
    ({ now }) =>
      now.setting === setting &&
      (now.bytes === bytes || (place.inline !== undefined && now.bytes.equals(bytes))) &&
      now.lookups.every((lookup) => references.isCurrent(lookup)),
  );
  if (known) return known.now;

  const mayBeDocument = !inCommands && !own && !place.plugin;
  const skipped = mayBeDocument ? whyNotPrompt(file, name, bytes, kind === "prompt") : undefined;
  if (skipped) return { setting, bytes, lookups: NO_FILES, skipped, problems: [] };
  const text = { path: file.path, name, bytes, dialect, references, isThorough };
  const run = (): Promise<CompiledFile> => compile(text, FILE_KINDS[kind].compile);
  const compiled = await (cache?.compile(`${setting} ${isThorough} ${file.path}`, bytes, references, run) ?? run());
  return { ...compiled, setting, bytes, lookups: references.lookups.length > 0 ? references.lookups : NO_FILES };
}

/** Whether a broken file's last good text may still be served. No header, its own or a used file's, may have changed. */
function mayStay(scope: SourceScope, last: ReadFile, now: ReadFile): boolean {
  const isUnchanged = ({ found }: Lookup): boolean => {
    const file = found && scope.folder.find(found.path);
    if (!file || file.real !== found.real || scope.whyNotUsable(file, scope.folder.root)) return false;
    return haveSameHeader(found.bytes, scope.folder.read(file));
  };
  try {
    const isMarkdown = last.item && "dialect" in last.item ? last.item.dialect !== "gemini" : last.item?.hasHeader;
    return isMarkdown === true && haveSameHeader(last.bytes, now.bytes) && last.lookups.every(isUnchanged);
  } catch {
    return false;
  }
}

/** Throws if either header cannot be found. */
function haveSameHeader(a: Buffer, b: Buffer): boolean {
  return a === b || (b !== NO_BYTES && splitMarkdown(decode(a)).yaml === splitMarkdown(decode(b)).yaml);
}
