import { type Liquid, Parser, type Template, Tokenizer } from "liquidjs";

/** A prompt is mostly prose, which LiquidJS would test for a delimiter one character at a time. */
class ProseTokenizer extends Tokenizer {
  override readHTMLToken(delimiters: string[]): ReturnType<Tokenizer["readHTMLToken"]> {
    const begin = this.p;
    const brace = this.input.indexOf("{", begin);
    this.p = brace === -1 ? this.N : brace;
    return Object.assign(super.readHTMLToken(delimiters), { begin });
  }
}

export function parseTemplate(engine: Liquid, text: string): Template[] {
  const tokens = new ProseTokenizer(text, engine.options.operators).readTopLevelTokens(engine.options);
  return new Parser(engine).parseTokens(tokens);
}
