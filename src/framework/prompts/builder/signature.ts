// Holds `withArgs` and `withInjected` to the handler's parameters: strings first, then injected values.

import type { Token } from "../../services/token.js";
import type { PromptArgument } from "./argument.js";

/** Each parameter in a box of its own, which keeps the `undefined` of an optional one. */
export type Slots<Params extends unknown[]> = { [Index in keyof Params]-?: [Params[Index]] };

/** Only a parameter that takes `undefined` can stand for an argument that may be left out. */
type ArgumentFor<Param> = string | (undefined extends Param ? PromptArgument : PromptArgument<true>);

/** One argument for each leading parameter that takes a string. */
export type ArgumentsFor<Open> = Open extends [[infer Param], ...infer Rest]
  ? string extends Param
    ? [ArgumentFor<Param>, ...ArgumentsFor<Rest>]
    : []
  : Open extends []
    ? []
    : Open extends [infer Each][]
      ? ArgumentFor<Each>[]
      : never;

type TokensForAll<Open> = { [Index in keyof Open]: Open[Index] extends [infer Param] ? Token<Param> : never };

/** Tokens for the last parameters, and at least for all that take no string. */
export type TokensFor<Open> = Open extends [[infer Param], ...infer Rest]
  ? TokensForAll<Open> | (string extends Param ? TokensFor<Rest> : never)
  : TokensForAll<Open>;

/** The parameters that are left once the tokens have filled the last ones. */
export type Without<Open extends unknown[], Tokens> = Tokens extends [unknown, ...infer Fewer]
  ? Open extends [...infer Leading, unknown]
    ? Without<Leading, Fewer>
    : Open
  : Open;
