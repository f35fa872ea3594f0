// What a person types after a command, as words. It is prose and paths more than it is shell, so a quote groups words
// only if it stands around them, and a backslash escapes only a space or a quote inside quotes.

interface Word {
  text: string;
  start: number;
  end: number;
}

const QUOTED = /([^\s"'=]+=)?(?:"((?:[^"]*\\")*[^"]*)"|'([^']*)')(?!\S)/;
/** In a Windows path, a backslash before a space ends a folder's name. */
const BARE = /(?![A-Za-z]:)(?:[^\s\\]+\\ )+\S*|\S+/;
const WORD = new RegExp(`${QUOTED.source}|${BARE.source}`, "g");

export function* splitWords(text: string): Generator<Word> {
  for (const { 0: all, 1: key = "", 2: double, 3: single, index } of text.matchAll(WORD)) {
    const quoted = double?.replaceAll('\\"', '"') ?? single;
    yield {
      text: quoted === undefined ? all.replaceAll("\\ ", " ") : key + quoted,
      start: index,
      end: index + all.length,
    };
  }
}

/** The word at `position`, from 0, or with `takesRest` all of the text from there on. */
export function wordAt(text: string, position: number, takesRest = false): string | undefined {
  let count = 0;
  for (const word of splitWords(text)) {
    if (count++ < position) continue;
    return takesRest && word.end < text.trimEnd().length ? text.slice(word.start) : word.text;
  }
  return undefined;
}
