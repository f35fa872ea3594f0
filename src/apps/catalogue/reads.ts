import type { ServerInternals } from "../../framework/server/internals.js";
import { latestDeliveries } from "../../operations/usage/deliveries.js";
import {
  type LibraryProblem,
  type LibraryStatus,
  PEOPLE_METHOD,
  STATUS_METHOD,
  USAGE_METHOD,
} from "../../operations/usage/types.js";
import { arrivalFor } from "./arrival.js";
import { Budgets } from "./budget.js";
import { detailFor, fileFor } from "./card.js";
import { contentsFor } from "./contents.js";
import type { CatalogueContents } from "./contract.js";
import { guideFor } from "./guide.js";
import { Histories, type Traced } from "./history/index.js";
import { type Asked, isComponentKind, readableBy, readableComponent } from "./readable.js";
import type { Visitor } from "./visitor.js";

/** Gives nothing for what is hidden, just as for what does not exist. */
type ReadRoute = (visitor: Visitor, query: Partial<Record<string, string>>) => Promise<object | undefined>;

/** What a visitor can get, by its route. */
export function createReads(
  server: ServerInternals,
  advice: () => Promise<LibraryProblem[]>,
): Record<string, ReadRoute> {
  const { description } = server.settings;
  const histories = new Histories();
  const budgets = new Budgets(server.registry);
  return {
    contents: async (visitor): Promise<CatalogueContents> => ({ description, ...(await contentsFor(visitor)) }),
    card: detailFor,
    file: (visitor, query) => fileFor(visitor, query, query.path ?? ""),
    history: async (visitor, query) => {
      const item = await itemToTrace(visitor, query);
      return item && histories.read(visitor, item, Number(query.limit) || 1);
    },
    guide: (visitor, query) => guideFor(server, visitor, query),
    arrival: arrivalFor,
    deliveries: async ({ caller }) => (caller ? latestDeliveries(server, caller.userId) : []),
    people: (visitor, { days }) => visitor.request(PEOPLE_METHOD, { days: days && Number(days) }),
    budget: (visitor) => budgets.read(visitor),
    usage: (visitor, { days }) => visitor.request(USAGE_METHOD, { days: days && Number(days) }),
    status: async (visitor) => withAdvice((await visitor.request(STATUS_METHOD)) as LibraryStatus, await advice()),
  };
}

async function itemToTrace(visitor: Visitor, asked: Asked): Promise<Traced | undefined> {
  if (isComponentKind(asked.kind)) {
    const { entry } = (await readableComponent(visitor, asked)) ?? {};
    return entry && { entry, file: entry.item.file };
  }
  const readable = await readableBy(visitor, asked.name ?? "");
  return readable && { entry: readable.entry, file: readable.prompt.file, bundle: readable.prompt.bundle };
}

function withAdvice(status: LibraryStatus, advice: LibraryProblem[]): LibraryStatus {
  const known = new Set(status.problems.map(placeAndMessage));
  return { ...status, problems: [...status.problems, ...advice.filter((each) => !known.has(placeAndMessage(each)))] };
}

function placeAndMessage({ file, line, message }: LibraryProblem): string {
  return `${file}:${line} ${message}`;
}
