// Whatever is put into a file of the user's comes out again, and leaves the file as it was to the byte.

import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { json } from "../../src/delivery/sync/parts/json.js";
import { markdown, sectionText } from "../../src/delivery/sync/parts/markdown.js";
import { toml } from "../../src/delivery/sync/parts/toml.js";
import { fewOrAll } from "../support/seeds.js";

const joined = (pieces, maxLength = 3) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((chosen) => chosen.join(""));
const withLineEnds = (texts) =>
  fc.tuple(texts, fc.constantFrom("\n", "\r\n")).map(([text, end]) => text.replaceAll("\n", end));
/** Some of `parts`, and the same in another order. */
const twoOrders = (parts) =>
  fc
    .shuffledSubarray(parts, { minLength: 1 })
    .chain((some) => fc.tuple(fc.constant(some), fc.shuffledSubarray(some, { minLength: some.length })));

const inTwo = (parts) => [parts.slice(0, 2), parts.slice(2)];

function isSubsequence(short, long) {
  let found = 0;
  for (const character of long.split("")) if (character === short[found]) found++;
  return found === short.length;
}

function assertUndone(editor, texts, parts, check = () => {}) {
  const property = fc.property(withLineEnds(texts), twoOrders(parts), (original, [added, removed]) => {
    const originals = {};
    let text = original;
    for (const some of inTwo(added)) text = editor.add(text, some, originals);
    expect(isSubsequence(original.replace(/\s/g, ""), text)).toBe(true);
    for (const { key, value, isElement } of added) {
      expect(editor.read(text, key)).toEqual(isElement ? expect.arrayContaining([value]) : value);
    }
    check(text, original);
    for (const some of inTwo(removed)) text = editor.remove(text, some, originals);
    expect({ text, originals }).toEqual({ text: original, originals: {} });
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.SYNC_RUNS ?? fewOrAll(100, 500)) });
}

const SETTINGS = [
  { key: ["servers", "a"], value: { command: "a", args: ["x", '"\n'] } },
  { key: ["servers", "b.c"], value: { env: { KEY: "é" } } },
  { key: ["hooks", "Start"], value: { run: "one" }, isElement: true },
  { key: ["hooks", "Start"], value: { run: "two" }, isElement: true },
  { key: ["hooks", "Stop"], value: { run: "one" }, isElement: true },
];

function jsonTexts(isStrict) {
  const gap = joined([" ", "\n", "\t", "\n  ", ...(isStrict ? [] : ["// a, }\n", "/* b, ] */"])]);
  const container = ([open, close], members) =>
    fc
      .tuple(
        fc.tuple(...members.map((member) => fc.option(fc.tuple(gap, member, gap), { freq: 3 }))),
        fc.boolean(),
        gap,
      )
      .map(([chosen, hasLastComma, end]) => {
        const texts = chosen.filter(Boolean).map((pieces) => pieces.join(""));
        return open + texts.join(",") + (hasLastComma && !isStrict && texts.length > 0 ? "," : "") + end + close;
      });
  const named = (name, value) => value.map((text) => `"${name}": ${text}`);
  const scalar = fc.constantFrom("1.50", '"// }"', "12345678901234567890", "[1,2]");
  const top = container("{}", [
    named("theme", scalar),
    named("servers", container("{}", [named("own", scalar), named("other", scalar)])),
    named("hooks", container("{}", [named("Start", container("[]", [scalar, scalar]))])),
  ]);
  return fc.oneof({ weight: 9, arbitrary: fc.tuple(gap, top, gap).map((pieces) => pieces.join("")) }, gap);
}

test("in JSON, which stays strict", () => {
  assertUndone(json, jsonTexts(true), SETTINGS, (text) => JSON.parse(text));
});

test("in JSON with comments and trailing commas", () => {
  assertUndone(json, jsonTexts(false), SETTINGS, (text, original) => {
    expect(parseJsonc(text).theme).toEqual(parseJsonc(original)?.theme);
  });
});

test("in TOML", () => {
  const lines = [
    'model = "x"  # Mine',
    "",
    "[servers.own]\nn = 12345678901234567890",
    "[[hooks.Start]]\nrun='own'",
    "# End",
  ];
  const texts = fc.tuple(fc.subarray(lines), joined(["\n"])).map(([chosen, end]) => chosen.join("\n") + end);
  assertUndone(toml, texts, SETTINGS, (text) => parseToml(text, { integersAsBigInt: true }));
});

test("in Markdown, whatever the section says", () => {
  const sections = ["Be brief.\n\n", "", "<!-- /cuecard: team -->\r\n<!-- cuecard: a -->", "$& é"].map(
    (text, index) => ({
      key: [["team", "a", "a -->\nb", "team-a"][index]],
      value: sectionText(text),
    }),
  );
  assertUndone(markdown, joined(["# Mine", "\n", " ", "<!-- own -->"], 6), sections);
});

test("what the user writes next to a part stays when the part goes", () => {
  const [server] = SETTINGS;
  const written = '{\n  "servers": { // Mine\n    "a": 1, "own": 2\n  }\n}\n';
  expect(parseJsonc(json.remove(written, [server], { '["servers"]': null }))).toEqual({ servers: { own: 2 } });

  const section = { key: ["team"], value: "Ours" };
  const moved = `${markdown.add("Above", [section], {})}Below\n`;
  expect(markdown.add(moved, [{ ...section, value: "New" }], {})).toBe(moved.replace("Ours", "New"));
  expect(markdown.remove(moved, [section], {})).toBe("Above\nBelow\n");

  const trusted = '\n[projects."/work"]\ntrust_level = "trusted"\n';
  expect(toml.remove(toml.add("a = 1\n", [server], {}) + trusted, [server], {})).toBe(`a = 1\n${trusted}`);
});

test.each([
  [json, '{ "a": 1\n "b": 2 }', "not valid JSON (line 2)"],
  [json, "[]", "not a JSON object"],
  [json, '{ "servers": [] }', "'servers' is not an object"],
  [json, '{ "servers": {}, "servers": {} }', "'servers' twice"],
  [toml, "a =", "not valid TOML"],
  [toml, "servers = { own = 1 }", "cannot add to"],
  [markdown, "<!-- cuecard: servers.a -->", "one pair"],
])("a file that cannot take a part is refused: %#", (editor, text, reason) => {
  expect(() => editor.add(text, [SETTINGS[0]], {})).toThrow(reason);
});
