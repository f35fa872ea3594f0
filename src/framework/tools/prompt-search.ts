import type MiniSearch from "minisearch";
import { OwnMetaKey } from "../protocol/versions.js";
import type { Listed } from "../sources/entry.js";
import { memoized } from "../support/memoized.js";

type Prompts = readonly Listed<"prompt">[];

interface Index {
  /** Its ids are positions among the prompts. */
  documents: MiniSearch;
  tellingWords(text: string): string[];
}

const FIELD_WEIGHTS = { name: 2, title: 2, tags: 2, description: 1, owner: 1, arguments: 0.3 };
const MOST_QUERY_WORDS = 32;
const LONGEST_QUERY = 1000;
const LONGEST_WORD = 40;

/** Every match, best first by BM25. A query that says nothing, such as "" or "all", matches all. */
export async function rankPrompts(prompts: Prompts, query: string): Promise<Prompts> {
  const { documents, tellingWords } = await indexOf(prompts);
  const words = tellingWords(query.slice(0, LONGEST_QUERY)).slice(0, MOST_QUERY_WORDS);
  const hits = words.length > 0 ? documents.search(words.join(" ")).flatMap(({ id }) => prompts[id] ?? []) : prompts;
  const wanted = query.trim();
  return [...new Set([...prompts.filter(({ name }) => name === wanted), ...hits])];
}

/** Each view has its own, so that a hidden prompt cannot even change the order of others. */
const indexOf = memoized(async (prompts: Prompts): Promise<Index> => {
  const [{ default: MiniSearch }, { stem }, { eng }] = await Promise.all([
    import("minisearch"),
    import("porter2"),
    import("stopword"),
  ]);
  const stopWords = new Set(eng);
  const tellingWords = (text: string): string[] => wordsOf(text).filter((word) => !stopWords.has(word));
  const documents = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: tellingWords,
    processTerm: stem,
    searchOptions: {
      boost: FIELD_WEIGHTS,
      prefix: (term) => term.length > 2,
      fuzzy: (term) => (term.length > 4 && term.length < LONGEST_WORD ? 0.2 : false),
    },
  });
  for (const [id, { name, entry }] of prompts.entries()) {
    const { listing } = entry.item;
    const argumentText = listing.arguments?.map(({ name, description = "" }) => `${name} ${description}`).join(" ");
    const { [OwnMetaKey.tags]: tags, [OwnMetaKey.owner]: owner } = listing._meta ?? {};
    documents.add({ ...listing, id, name, tags, owner, arguments: argumentText });
  }
  return { documents, tellingWords };
});

/** Without accents. It splits names too: `code-review`, `code_review` and `codeReview` are all two words. */
function wordsOf(text: string): string[] {
  const unaccented = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  const spaced = unaccented.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/\p{Script=Han}/gu, " $& ");
  return spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}
