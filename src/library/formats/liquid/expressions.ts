// Looks into the expressions of a parsed tag.

import {
  CaseTag,
  IfTag,
  type Liquid,
  Output,
  type RangeToken,
  type Template,
  type Token,
  TypeGuards,
  UnlessTag,
  Value,
} from "liquidjs";

/** The operands and operators of each of a tag's expressions, in postfix order, and each argument of a filter. */
function expressionsIn(template: Template, isLeftOut?: (value: Value) => boolean): Token[][] {
  return [...(template.arguments?.() ?? [])].flatMap((argument) => {
    if (!(argument instanceof Value)) return [[argument]];
    const filterArguments = argument.filters.flatMap(({ args }) =>
      args.map((arg) => (Array.isArray(arg) ? arg[1] : arg)),
    );
    return [
      isLeftOut?.(argument) ? [] : argument.initial.postfix,
      ...filterArguments.flatMap((token) => (token ? [[token]] : [])),
    ];
  });
}

export function rangesIn(template: Template): RangeToken[] {
  return expressionsIn(template).flat().filter(TypeGuards.isRangeToken);
}

/** The names that a tag does more with than to insert the value, or to test whether there is one. */
export function namesComputedIn(template: Template, engine: Liquid): string[] {
  const onlyReads = template instanceof Output || template instanceof IfTag || template instanceof UnlessTag;
  const isPlain = ({ initial: { postfix }, filters }: Value): boolean =>
    onlyReads &&
    postfix.length === 1 &&
    postfix.every((token) => TypeGuards.isPropertyAccessToken(token) && token.props.length === 1) &&
    // LiquidJS adds `outputEscape` as a filter that is not registered.
    filters.every(({ name }) => name === "code_block" || name === "default" || !(name in engine.filters));
  return expressionsIn(template, isPlain)
    .flat()
    .flatMap((token) => token.getText().split(/[\s.[\]()]+/));
}

/** The pairs that a tag tests for equality, each in both orders. */
export function comparisonsIn(template: Template): [Token, Token][] {
  const pairs: [Token | undefined, Token | undefined][] = [];
  for (const tokens of expressionsIn(template)) {
    for (const [index, token] of tokens.entries()) {
      if (TypeGuards.isOperatorToken(token) && /^[=!]=$/.test(token.operator)) {
        pairs.push([tokens[index - 2], tokens[index - 1]]);
      }
    }
  }
  if (template instanceof CaseTag) {
    for (const value of template.branches.flatMap(({ values }) => values)) {
      pairs.push([template.value.initial.postfix[0], value]);
    }
  }
  const whole = pairs.filter((pair): pair is [Token, Token] => pair.every(Boolean));
  return whole.flatMap(([left, right]): [Token, Token][] => [
    [left, right],
    [right, left],
  ]);
}
