// BM25 over the prompts that one caller sees. Every count is taken among those alone, so that a hidden prompt cannot even
// change the order of others. An index for each view would do that too, but takes tens of megabytes for each.

import SearchableMap from "minisearch/SearchableMap";
import { stem } from "porter2";
import { eng } from "stopword";
import type { PromptItem } from "../definitions/prompt.js";
import { OwnMetaKey } from "../protocol/versions.js";
import type { ListedPrompt } from "../sources/entry.js";
import { addTo, countsOf, ensured } from "../support/maps.js";

/** A word's stem, by its number in the vocabulary. */
type Term = number;

/** The terms of a prompt under one name, for each of `FIELDS`. */
interface PromptTerms {
  readonly name: string;
  readonly fields: readonly (readonly Term[])[];
}

/** A term that a word of the query may mean. */
interface Reading {
  readonly word: string;
  readonly weight: number;
}

interface Hit {
  score: number;
  readonly words: Set<string>;
}

const FIELDS: readonly { weight: number; read(prompt: ListedPrompt): unknown }[] = [
  { weight: 2, read: ({ name }) => name },
  { weight: 2, read: ({ entry }) => entry.item.listing.title },
  { weight: 2, read: ({ entry }) => entry.item.listing._meta?.[OwnMetaKey.tags] },
  { weight: 1, read: ({ entry }) => entry.item.listing.description },
  { weight: 1, read: ({ entry }) => entry.item.listing._meta?.[OwnMetaKey.owner] },
  {
    weight: 0.3,
    read: ({ entry }) => entry.item.listing.arguments?.map(({ name, description }) => [name, description]),
  },
];

/** BM25+: how soon a repeated term stops counting, how much a long field is marked down, and the least for a match. */
const [SATURATION, LENGTH_PENALTY, FLOOR] = [1.2, 0.7, 0.5];
const PREFIX_WEIGHT = 0.375;
const TYPO_WEIGHT = 0.45;
const MOST_TYPOS = 6;
const MOST_QUERY_WORDS = 32;
const LONGEST_QUERY = 1000;
const LONGEST_WORD = 40;
const NO_TERMS: readonly Term[] = [];
const STOP_WORDS = new Set(eng);

/** It remembers the words of each prompt that it has seen, so make a new one when the prompts change. */
export class PromptSearch {
  readonly #vocabulary = new SearchableMap<Term>();
  readonly #documents = new WeakMap<PromptItem, PromptTerms>();
  #termCount = 0;

  /** Every match, best first. A query that says nothing, such as "" or "all", matches all. */
  rank(prompts: readonly ListedPrompt[], query: string): ListedPrompt[] {
    const words = stemsIn(query.slice(0, LONGEST_QUERY)).slice(0, MOST_QUERY_WORDS);
    const matches = words.length > 0 ? this.#match(prompts, words) : prompts;
    const wanted = query.trim();
    return [...new Set([...prompts.filter(({ name }) => name === wanted), ...matches])];
  }

  #match(prompts: readonly ListedPrompt[], words: readonly string[]): ListedPrompt[] {
    const documents = prompts.map((prompt) => this.#documentFor(prompt));
    const readings = new Map<Term, Reading[]>();
    for (const word of words) {
      for (const [term, weight] of this.#termsLike(word)) addTo(readings, term, { word, weight });
    }

    const hits = new Map<number, Hit>();
    for (const [index, { weight }] of FIELDS.entries()) {
      const texts = documents.map(({ fields }) => fields[index] as readonly Term[]);
      scoreField(texts, readings, weight, hits);
    }
    // To have more of the query's words counts for more than to have one of them often.
    return [...hits]
      .map(([position, { score, words }]) => ({ position, score: score * words.size }))
      .sort((a, b) => b.score - a.score || a.position - b.position)
      .map(({ position }) => prompts[position] as ListedPrompt);
  }

  /** The word itself, longer words that start with it, and words that are a few typos away, each with a weight. */
  #termsLike(word: string): Map<Term, number> {
    const weights = new Map<Term, number>();
    if (word.length > 4 && word.length < LONGEST_WORD) {
      const typos = Math.min(MOST_TYPOS, Math.round(word.length / 5));
      for (const [{ length }, [term, distance]] of this.#vocabulary.fuzzyGet(word, typos)) {
        weights.set(term, (TYPO_WEIGHT * length) / (length + distance));
      }
    }
    if (word.length > 2) {
      for (const [{ length }, term] of this.#vocabulary.atPrefix(word)) {
        weights.set(term, (PREFIX_WEIGHT * length) / (length + 0.3 * (length - word.length)));
      }
    }
    const exact = this.#vocabulary.get(word);
    return exact === undefined ? weights : weights.set(exact, 1);
  }

  #documentFor(prompt: ListedPrompt): PromptTerms {
    const { name, entry } = prompt;
    const known = this.#documents.get(entry.item);
    if (known?.name === name) return known;
    const document = { name, fields: FIELDS.map(({ read }) => this.#termsIn(String(read(prompt) ?? ""))) };
    this.#documents.set(entry.item, document);
    return document;
  }

  #termsIn(text: string): readonly Term[] {
    if (!text) return NO_TERMS;
    return stemsIn(text).map((stem) => this.#vocabulary.fetch(stem, () => this.#termCount++));
  }
}

/** Adds to `hits`, which go by a text's position. `texts` has one field of every prompt. */
function scoreField(
  texts: readonly (readonly Term[])[],
  readings: ReadonlyMap<Term, readonly Reading[]>,
  fieldWeight: number,
  hits: Map<number, Hit>,
): void {
  const occurrences = new Map<Term, number[]>();
  let totalLength = 0;
  let filledCount = 0;
  for (let position = 0; position < texts.length; position++) {
    const terms = texts[position] as readonly Term[];
    totalLength += terms.length;
    if (terms.length > 0) filledCount++;
    for (const term of terms) if (readings.has(term)) addTo(occurrences, term, position);
  }

  for (const [term, positions] of occurrences) {
    const counts = countsOf(positions);
    const rarity = Math.log(1 + (texts.length - counts.size + 0.5) / (counts.size + 0.5));
    for (const [position, count] of counts) {
      const relativeLength = ((texts[position] as readonly Term[]).length * filledCount) / totalLength;
      const damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength);
      const score = fieldWeight * rarity * (FLOOR + (count * (SATURATION + 1)) / (count + damping));
      const hit = ensured(hits, position, (): Hit => ({ score: 0, words: new Set() }));
      for (const { word, weight } of readings.get(term) ?? []) {
        hit.score += weight * score;
        hit.words.add(word);
      }
    }
  }
}

/** Without accents. It splits names too: `code-review`, `code_review` and `codeReview` are all two words. */
function wordsOf(text: string): string[] {
  const unaccented = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  const spaced = unaccented.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/\p{Script=Han}/gu, " $& ");
  return spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

function stemsIn(text: string): string[] {
  return wordsOf(text).flatMap((word) => (STOP_WORDS.has(word) ? [] : stem(word)));
}
