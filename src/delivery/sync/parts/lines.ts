// Whole lines in a text of the user's, with that text's own line ends.

export interface TextSpan {
  start: number;
  end: number;
}

export function lineEndIn(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function splice(text: string, { start, end }: TextSpan, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** One line end always goes in front, so `cutLines` need not know whether the text ended with one. */
export function appendLines(text: string, lines: string): string {
  const added = text === "" ? `${lines}\n` : `\n${lines}\n`;
  return text + added.replaceAll("\n", lineEndIn(text));
}

/** Undoes `appendLines`. The span has no line end at either side. */
export function cutLines(text: string, { start, end }: TextSpan): string {
  const before = text.slice(0, start);
  const after = text.slice(end).replace(/^\r?\n/, "");
  const shorter = before.replace(/\r?\n$/, "");
  const wouldJoinLines = /[^\n]$/.test(shorter.slice(-1)) && /^[^\r\n]/.test(after);
  return (wouldJoinLines ? before : shorter) + after;
}
