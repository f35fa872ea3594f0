import { isDeepStrictEqual } from "node:util";
import type { McpClient } from "../../../framework/client/client.js";
import { ErrorCode, MCPError } from "../../../framework/protocol/errors.js";
import type { LooseObject } from "../../../framework/protocol/types.js";
import { SKILLS_EXTENSION } from "../../../framework/protocol/versions.js";
import type { SharedFile, SharedItem } from "../../../framework/share/share.js";
import { countsOf } from "../../../framework/support/maps.js";
import { parseYamlNodes } from "../../../library/formats/yaml.js";
import { checkListing, findMismatch } from "./checks.js";
import type { FetchedOrder, FileOrder, ListRequest, ShareListing, ShareOrigin } from "./origin.js";

const READ_AT_ONCE = 8;
const HEADER = /^\uFEFF?---[ \t]*\r?\n(.*?\n)---[ \t]*(?:\r?\n|$)/s;
const NOT_FOUND: number[] = [ErrorCode.InvalidParams, ErrorCode.ResourceNotFound];

/** Any server that has the skills extension. */
export class SkillsOrigin implements ShareOrigin {
  readonly #client: McpClient;
  /** The server's entries, by URI. */
  #entries = new Map<string, LooseObject>();

  constructor(client: McpClient) {
    this.#client = client;
  }

  async list({ ids }: ListRequest): Promise<ShareListing> {
    const { skills } = await this.#client.listAll<"skills", LooseObject | null>("skills/list", "skills");
    this.#entries = new Map(skills.map((entry) => [entry?.uri, entry ?? {}]));
    // A list may be partial, so only the answer to a get shows that a skill is withdrawn.
    for (const uri of ids.filter((id) => !this.#entries.has(id))) {
      const found = await this.#client.request("skills/get", { uri }).catch((error) => {
        if (!(error instanceof MCPError && NOT_FOUND.includes(error.code))) throw error;
      });
      if (found) this.#entries.set(uri, { ...found.skill, uri });
    }
    const listing = checkListing(SKILLS_EXTENSION, { items: [...this.#entries.values()].map(toItem) });
    for (const source of listing.share.sources) source.items = toldApart(source.items);
    return listing;
  }

  async *read<T extends FileOrder>(orders: T[]): AsyncGenerator<FetchedOrder<T>> {
    for (let start = 0; start < orders.length; start += READ_AT_ONCE) {
      yield* await Promise.all(orders.slice(start, start + READ_AT_ONCE).map((order) => this.#readSkill(order)));
    }
  }

  /** SKILL.md goes first, and nothing more is read of a skill that has failed. */
  async #readSkill<T extends FileOrder>(order: T): Promise<FetchedOrder<T>> {
    const entry = this.#entries.get(order.id) as LooseObject;
    const files: SharedFile[] = toItem(entry).files;
    const contents = new Map<string, Uint8Array>();
    for (const [index, { uri }] of skillFileFirst(entry.resources, order.id).entries()) {
      const file = files[index] as SharedFile;
      const bytes = await this.#readFile(uri);
      if (typeof bytes === "string") return { order, fault: `'${file.path}' could not be read: ${bytes}` };
      const fault =
        findMismatch(file, bytes) ?? (index === 0 ? findHeaderMismatch(bytes, entry.frontmatter) : undefined);
      if (fault) return { order, fault };
      contents.set(file.digest, bytes);
    }
    return { order, contents };
  }

  /** The bytes, or why the server gave none. */
  async #readFile(uri: string): Promise<Buffer | string> {
    try {
      const { text, blob }: LooseObject = (await this.#client.readResource(uri)).contents?.[0] ?? {};
      if (typeof text === "string") return Buffer.from(text);
      return typeof blob === "string" ? Buffer.from(blob, "base64") : "the answer has no content";
    } catch (error) {
      if (error instanceof MCPError) return error.message;
      throw error;
    }
  }
}

/** Its fields are still to be checked. */
function toItem({ uri, frontmatter, resources }: LooseObject): LooseObject {
  const item = { id: uri, kind: "skill", name: frontmatter?.name, dialect: "skill" };
  if (resources === "dynamic") return { ...item, files: [], reason: "its files have no digests to check" };
  if (typeof uri !== "string" || !Array.isArray(resources)) return item;
  const root = uri.slice(0, uri.lastIndexOf("/") + 1);
  const files = skillFileFirst(resources, uri).map((file) => ({
    path: pathWithin(root, file?.uri),
    digest: file?.digest,
    size: file?.size,
  }));
  return { ...item, files };
}

function skillFileFirst(resources: LooseObject[], uri: string): LooseObject[] {
  return resources.toSorted((a, b) => Number(b?.uri === uri) - Number(a?.uri === uri));
}

function pathWithin(root: string, uri: unknown): string | undefined {
  try {
    return typeof uri === "string" && uri.startsWith(root) ? decodeURIComponent(uri.slice(root.length)) : undefined;
  } catch {
    return undefined;
  }
}

/** Skills that share a name go by their paths. */
function toldApart(items: SharedItem[]): SharedItem[] {
  const counts = countsOf(items.map(({ name }) => name));
  return items.map((item) =>
    counts.get(item.name) === 1 ? item : { ...item, name: item.id.replace(/^\w+:\/\/|\/SKILL\.md$/g, "") },
  );
}

/** What a person sees of a skill in a list must be what the model gets. */
function findHeaderMismatch(skillFile: Buffer, listed: unknown): string | undefined {
  try {
    const header = HEADER.exec(skillFile.toString())?.[1] ?? "";
    if (isDeepStrictEqual(parseYamlNodes(header)?.value, listed)) return undefined;
  } catch {
    // Not YAML, so not what was listed either.
  }
  return "the header of its SKILL.md is not the one that the server listed";
}
