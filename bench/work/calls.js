// What the load asks, and what a right answer is.
import assert from "node:assert/strict";
import { TYPED, UNTYPED } from "./hosts.js";
import { guideText, imageData, itemName, languages, review, suggest } from "./library.js";

const ASCII = 'if (total > limit) throw new Error("Over the limit");\n';
const NOT_ASCII = 'if (合計 > limit) throw new Error("Trop élevé 🙂");\n';

/** Source code of `bytes` bytes in UTF-8, with the quotes and line ends that JSON must escape. */
function code({ bytes = 100, ascii = true }) {
  const line = ascii ? ASCII : NOT_ASCII;
  const length = Buffer.byteLength(line);
  return line.repeat(Math.floor(bytes / length)) + " ".repeat(bytes % length);
}

export const reviewArguments = (work) => ({ language: "rust", focus: "bugs", code: code(work) });

// A prime step spreads the requests over the registry, however few they are.
const spread = (turn, count) => (turn * 7919) % count;

const render = (method, kind, pick) => (work) => {
  const args = reviewArguments(work);
  const expected = work.imageBytes ? imageData(work.imageBytes) : review(args);
  return {
    method,
    marker: expected.slice(0, 20),
    params: (turn) => ({ name: (work.namePrefix ?? "") + itemName(spread(turn, work[kind])), arguments: args }),
    check: (result) => assert.ok((pick(result).text ?? pick(result).data) === expected, "The content is wrong"),
  };
};

const list = (kind, argumentNames) => (work) => ({
  method: `${kind}/list`,
  marker: '"review-1',
  params: () => ({}),
  check(result) {
    assert.equal(result[kind].length, work.visible ?? work[kind]);
    assert.deepEqual(argumentNames(result[kind].at(-1)), ["language", "focus", "code"]);
  },
});

const read = (uri, topic) => (work) => ({
  method: "resources/read",
  marker: "Guide to",
  params: (turn) => ({ uri: uri(spread(turn, work.resources ?? work.templates)) }),
  check: ({ contents }, params) => assert.equal(contents[0].text, guideText(topic(params.uri.split("/").at(-1)))),
});

const typedGet = ({ client, fitted, prompts }) => {
  const { args, expected } = fitted ? TYPED[client] : UNTYPED;
  return {
    method: "prompts/get",
    marker: "Review this ",
    params: (turn) => ({ name: itemName(spread(turn, prompts)), arguments: args }),
    check: ({ messages }) => assert.ok(messages[0].content.text.includes(expected), "The content is wrong"),
  };
};

const CALLS = {
  typedGet,
  // A host's record may add arguments after the prompt's own.
  typedList: list("prompts", (prompt) => prompt.arguments.slice(0, 3).map(({ name }) => name)),
  get: render("prompts/get", "prompts", (result) => result.messages[0].content),
  list: list("prompts", (prompt) => prompt.arguments.map(({ name }) => name)),
  callTool: render("tools/call", "tools", (result) => result.content[0]),
  listTools: list("tools", (tool) => Object.keys(tool.inputSchema.properties)),
  read: read(
    (index) => `guide://all/${index}`,
    (index) => `guide-${index}`,
  ),
  readTemplate: read((index) => `guide://team-${index}/naming`, String),
  complete: (work) => ({
    method: "completion/complete",
    marker: '"ruby"',
    params: (turn) => ({
      ref: { type: "ref/prompt", name: itemName(spread(turn, work.prompts)) },
      argument: { name: "language", value: "ru" },
    }),
    check: ({ completion }) => assert.deepEqual(completion.values, suggest(languages(work.values ?? 10), "ru").values),
  }),
};

/** `check` is the full test of a result. `marker` is text that only a right answer holds, cheap to seek under load. */
export const callFor = (work) => CALLS[work.call](work);

/** How many requests are in flight, and how many different ones take turns. */
export const loadFor = ({ heavy, bytes, callers }) =>
  heavy ? { inFlight: bytes > 2 ** 20 ? 2 : 4, pool: callers ?? 8 } : { inFlight: 32, pool: 1000 };
