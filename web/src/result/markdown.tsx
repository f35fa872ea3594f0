// Markdown becomes elements straight from the lexer's tokens. No HTML is ever parsed, and nothing is loaded.
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { MarkedText } from "./marked-text.js";

// The lexer takes more than linear time on some input.
const LONGEST = 100_000;
const LONGEST_STYLED_PARAGRAPH = 4000;

class BoundedLexer extends Lexer {
  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    if (text.length <= LONGEST_STYLED_PARAGRAPH) return super.inlineTokens(text, tokens);
    tokens.push({ type: "unstyled", raw: text });
    return tokens;
  }
}

/** Markdown lets some text go unshown. The model reads it all, so such text is not taken for markup. */
class WholeTokenizer extends Tokenizer {
  /** A row loses the cells that its header has no column for, as in a diff of a table. */
  override table(source: string): Tokens.Table | undefined {
    const table = super.table(source);
    const cells = table && [table.header, ...table.rows].flat().map(({ text }) => text);
    return table && cells && wordsIn(cells.join(" ")) === wordsIn(table.raw) ? table : undefined;
  }

  /** Of two link definitions with one label, the second is dropped. */
  override def(): undefined {}
}

function wordsIn(text: string): string {
  return text.replace(/[\s|:\\-]/g, "");
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const drawn = useMemo(() => tryToDraw(text), [text]);
  if (drawn) return <div class="markdown">{drawn}</div>;
  return (
    <pre class="exact">
      <small>Too long or too deeply nested for Markdown, so shown as text.</small>
      <MarkedText text={text} />
    </pre>
  );
}

function tryToDraw(text: string): ComponentChildren {
  try {
    return text.length <= LONGEST && draw(new BoundedLexer({ gfm: true, tokenizer: new WholeTokenizer() }).lex(text));
  } catch {
    return undefined;
  }
}

function draw(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(drawToken);
}

function drawToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, null, draw(token.tokens));
    case "paragraph":
      return <p>{draw(token.tokens)}</p>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, draw(token.tokens));
    case "hr":
    case "br":
      return h(token.type, null);
    case "codespan":
      return <code>{marked(token.text)}</code>;
    case "code":
      return drawCode(token);
    case "list":
      return h(token.ordered ? "ol" : "ul", null, token.items.map(drawListItem));
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return drawTable(token);
    case "link":
      return drawLink(token);
    case "text":
      return token.tokens ? draw(token.tokens) : marked(token.text);
    case "escape":
      return token.text;
    default:
      // HTML, images and very long paragraphs stay as they were written.
      return <span class={"block" in token && token.block ? "raw block" : "raw"}>{marked(token.raw.trimEnd())}</span>;
  }
}

function marked(text: string): JSX.Element {
  return <MarkedText text={text} />;
}

function drawCode({ lang, text }: Tokens.Code): JSX.Element {
  return (
    <pre>
      {lang && <small>{lang}</small>}
      {lang === "diff" ? text.split("\n").map(drawDiffLine) : marked(text)}
    </pre>
  );
}

function drawDiffLine(line: string): JSX.Element {
  return <div class={{ "+": "added", "-": "removed" }[line.charAt(0)]}>{marked(line || " ")}</div>;
}

/** Keeps the marker that was written, so that the `-` and `+` of a pasted diff stay apart. */
function drawListItem(item: Tokens.ListItem): JSX.Element {
  return <li data-marker={item.raw.trimStart().split(/\s/, 1)[0]}>{draw(item.tokens)}</li>;
}

function drawLink({ href, title, tokens, raw }: Tokens.Link): ComponentChildren {
  if (title || tokens.length === 0 || !/^https?:\/\//i.test(href)) return marked(raw);
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {draw(tokens)}
    </a>
  );
}

function drawTable({ header, rows }: Tokens.Table): JSX.Element {
  const drawRow = (cells: Tokens.TableCell[]): JSX.Element => (
    <tr>{cells.map((cell) => h(cell.header ? "th" : "td", null, draw(cell.tokens)))}</tr>
  );
  return (
    <table>
      <thead>{drawRow(header)}</thead>
      <tbody>{rows.map(drawRow)}</tbody>
    </table>
  );
}
