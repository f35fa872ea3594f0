import type { Call } from "../core/call.js";
import { checkerOf } from "../core/client.js";
import type { Fit } from "../core/fit.js";
import type { Lists } from "../core/list-method.js";
import { mask } from "../core/mask.js";
import type { Invoker, Method, Methods } from "../core/method.js";
import type { Resolver } from "../core/resolver.js";
import type { Context } from "../definitions/context.js";
import { areMarkers, toMarkers, toTemplate } from "../hosts/typing/placeholders.js";
import { objectParam, stringParam } from "../protocol/guards.js";
import type { GetPromptResult, JsonObject } from "../protocol/types.js";
import { OwnMetaKey } from "../protocol/versions.js";
import { Faults } from "../schema/faults.js";
import type { Field } from "../schema/field.js";
import { type PromptEntry, versionOf } from "../sources/entry.js";
import type { Logger } from "../support/logger.js";
import { andThen, isPromise, type MaybePromise } from "../support/maybe-promise.js";
import { memoized, rememberingLast } from "../support/memoized.js";
import { askForMissing } from "./ask-missing.js";
import { withBundleNote } from "./bundle-note.js";
import { listingFor } from "./listing.js";
import { asUser, flatten, toPromptResult, withNote, withTexts } from "./result.js";
import { withSubagentNote } from "./subagent-note.js";
import { failureAsPrompt, renderUnfilled } from "./unfilled.js";

export function isOffered({ item, prompt }: PromptEntry, invoker: Invoker, fit: Fit): boolean {
  if (invoker === "model") return item.isForModels && (prompt !== undefined || fit.offersCodeAsTools);
  return invoker === "handler" || item.isForUsers;
}

export function promptMethods(resolver: Resolver, lists: Lists, logger: Logger): Methods {
  const list = lists.method({
    field: "prompts",
    keyField: "name",
    rows: (call, fit) =>
      resolver
        .list("prompt", call)
        .filter(({ entry }) => isOffered(entry, "user", fit))
        .map((prompt) => ({ key: prompt.name, place: prompt.entry.place, listing: () => listingFor(prompt, fit) })),
    placeOf: (name, call) => resolver.placeOf("prompt", name, call),
  });

  function render(prompt: PromptEntry, sent: JsonObject, ctx: Context, call: Call): MaybePromise<unknown> {
    const { fit } = call;
    const { input, handler } = prompt.item;
    if (fit.quirks.typing === "placeholders" && call.entry === prompt && areMarkers(sent, input.fields)) {
      return renderForLater(prompt, ctx, call);
    }
    const args = andThen(input.decode(sent), (decoded) => {
      if (!(decoded instanceof Faults)) return decoded;
      if (fit.askMissing) return askForMissing(prompt, sent, decoded, ctx, call.client);
      throw decoded.toError(`Prompt '${prompt.names[0]}'`);
    });
    return andThen(args, (valid) => handler(valid, ctx));
  }

  function renderForLater(prompt: PromptEntry, ctx: Context, call: Call): MaybePromise<GetPromptResult> {
    // A result with markers is no use to another host.
    call.dependsOnView = true;
    const explain = (error: unknown): GetPromptResult => failureAsPrompt(prompt.names[0], mask(error, call, logger));
    try {
      const result = renderUnfilled(prompt, (args) => andThen(prompt.item.handler(args, ctx), toPromptResult));
      return isPromise(result) ? result.catch(explain) : result;
    } catch (error) {
      return explain(error);
    }
  }

  function withNotesOnFiles(result: GetPromptResult, entry: PromptEntry, call: Call): GetPromptResult {
    const { prompt } = entry;
    if (!prompt || (!prompt.bundle && prompt.plugin === undefined)) return result;
    // The notes differ by host, and so the answer depends on the view.
    const view = resolver.viewOf(call);
    const bundle = view.bundleOf(entry);
    const subagents = view.subagentsOf(entry);
    for (const subagent of subagents) call.notePassed(subagent.entry.rule);
    const noted = bundle ? withBundleNote(result, prompt, call.fit, bundle.name) : result;
    return subagents.length > 0 ? withSubagentNote(noted, prompt, call.fit, subagents) : noted;
  }

  const get: Method<PromptEntry> = {
    asks: true,
    resolve: (params, call, invoker) =>
      resolver.require("prompt", stringParam(params.name, "name"), call, (prompt) =>
        isOffered(prompt, invoker, call.fit),
      ),

    adapt({ item: { input } }, params, call) {
      if (call.forward) {
        call.noteOnArguments = noteOnUnknown(objectParam(params.arguments, "arguments"), input.fields);
        return params;
      }
      const { typing } = call.fit.quirks;
      if (!typing) return params;
      const sent = objectParam(params.arguments, "arguments");
      if (typing === "placeholders") return { ...params, arguments: toMarkers(sent, input.fields) };
      const { args, note } = typing.read(sent, input.fields);
      call.noteOnArguments = note;
      return args === sent ? params : { ...params, arguments: args };
    },

    run(prompt, params, ctx, call) {
      return andThen(render(prompt, objectParam(params.arguments, "arguments"), ctx, call), (returned) => {
        const result = withVersion(toPromptResult(returned), prompt);
        return withNotesOnFiles(result, prompt, call);
      });
    },

    check: toPromptResult,

    finish(result, prompt, call) {
      const versioned = withVersion(result as GetPromptResult, prompt);
      const noted = call.noteOnArguments ? withNote(versioned, call.noteOnArguments) : versioned;
      // A prompt that is called as a tool keeps its images.
      return call.forward ? noted : fitted(noted, prompt, call);
    },
  };

  return { "prompts/list": list, "prompts/get": get };
}

/** It travels with the text, so a result that middleware has kept names the version that it was made from. */
function withVersion(result: GetPromptResult, prompt: PromptEntry): GetPromptResult {
  if (!prompt.prompt || result._meta?.[OwnMetaKey.version]) return result;
  return { ...result, _meta: { ...result._meta, [OwnMetaKey.version]: versionOf(prompt) } };
}

/** A model may guess an argument's name, and must learn that its value was dropped. */
function noteOnUnknown(sent: JsonObject, fields: readonly Field[]): string | undefined {
  const names = fields.map(({ name }) => name);
  const unknown = Object.keys(sent).filter((name) => !names.includes(name));
  if (unknown.length === 0) return undefined;
  const advice = names.length > 0 ? `Get it again with its own: ${names.join(", ")}.` : "It takes none.";
  return `(These are not arguments of this prompt, and were left out: ${unknown.join(", ")}. ${advice})`;
}

/** A host that fills in the values later gets the same text from nearly every get of a prompt. */
const templateMakerOf = memoized((_item: PromptEntry["item"]) => rememberingLast(toTemplate));

function fitted(result: GetPromptResult, { item }: PromptEntry, { client, fit }: Call): GetPromptResult {
  const { flatten: wanted, quirks } = fit;
  let whole = result;
  if (typeof wanted === "function" ? wanted(checkerOf(client)) : wanted) whole = flatten(whole);
  else if (quirks.keeps === "content" && wanted !== false) whole = asUser(whole);
  return quirks.typing === "placeholders" ? withTexts(whole, templateMakerOf(item)) : whole;
}
