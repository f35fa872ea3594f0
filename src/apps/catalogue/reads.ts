import type { ServerSettings } from "../../framework/server/options.js";
import { type LibraryProblem, type LibraryStatus, STATUS_METHOD, USAGE_METHOD } from "../../operations/usage/types.js";
import { detailFor, fileFor, readableBy } from "./card.js";
import { contentsFor } from "./contents.js";
import type { Contents } from "./contract.js";
import { Histories } from "./history/index.js";
import { hostGuides } from "./hosts.js";
import type { Visitor } from "./visitor.js";

/** Gives nothing for what is hidden, just as for what does not exist. */
type Read = (visitor: Visitor, query: Partial<Record<string, string>>) => Promise<object | undefined>;

/** What a visitor can get, by its route. */
export function readsOf(settings: ServerSettings, advice: () => Promise<LibraryProblem[]>): Record<string, Read> {
  const { description, oauth } = settings;
  const histories = new Histories();
  return {
    contents: async (visitor): Promise<Contents> => ({ description, ...(await contentsFor(visitor)) }),
    card: (visitor, { name = "" }) => detailFor(visitor, name),
    file: (visitor, { name = "", path = "" }) => fileFor(visitor, name, path),
    history: async (visitor, { name = "", limit }) => {
      const readable = await readableBy(visitor, name);
      return readable && histories.read(visitor, readable, Number(limit) || 1);
    },
    // Without OAuth, only the browser knows the server's public address.
    hosts: (visitor, { url = "", name = "" }) => hostGuides(oauth?.resource ?? url, settings.name, visitor, name),
    usage: (visitor, { days }) => visitor.request(USAGE_METHOD, { days: days && Number(days) }),
    status: async (visitor) => withAdvice((await visitor.request(STATUS_METHOD)) as LibraryStatus, await advice()),
  };
}

function withAdvice(status: LibraryStatus, advice: LibraryProblem[]): LibraryStatus {
  const known = new Set(status.problems.map(placeAndMessage));
  return { ...status, problems: [...status.problems, ...advice.filter((each) => !known.has(placeAndMessage(each)))] };
}

function placeAndMessage({ file, line, message }: LibraryProblem): string {
  return `${file}:${line} ${message}`;
}
