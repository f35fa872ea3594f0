import type { Content } from "../content/messages.js";
import type { GetPromptResult, LooseObject, PromptListing, PromptMessage } from "../protocol/types.js";
import { Input } from "../schema/input.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import type { Context } from "./context.js";
import type { InputList, InputOf, Inputs, Schema } from "./infer.js";
import { buildItem, type Definition, type Item } from "./item.js";

/** What a prompt's handler may return: content, a message, a whole result, or a list of any of those. */
export type PromptOutput =
  | Content
  | PromptMessage
  | (Omit<GetPromptResult, "messages"> & { messages: readonly (PromptMessage | PromptMessage[])[] })
  | readonly PromptOutput[];

export type PromptResult = GetPromptResult;

export type EnhancedPromptContext<HasOAuth extends boolean = false> = Context<HasOAuth>;

/** Declared as a method, whose parameters are checked both ways, so that a handler may name just the arguments that it uses. */
export type PromptCallback<TInput = LooseObject, HasOAuth extends boolean = false> = {
  handle(params: TInput, ctx: Context<HasOAuth>): MaybePromise<PromptOutput>;
}["handle"];

export interface PromptDefinitionWithoutCallback<S extends Schema = Schema, Args extends InputList = InputList>
  extends Definition,
    Inputs<S, Args> {
  /** Set to false for a prompt that is only for the model. People's menus then lack it. */
  userInvocable?: boolean;
  /** Set for a prompt that only a person may start. It is then never offered as a tool. */
  disableModelInvocation?: boolean;
}

export interface PromptDefinition<TInput = LooseObject, HasOAuth extends boolean = false>
  extends PromptDefinitionWithoutCallback {
  cb: PromptCallback<TInput, HasOAuth>;
}

/** The type of the arguments that a definition's handler gets. */
export type InferPromptInput<T> = InputOf<
  T extends { schema: infer S } ? S : undefined,
  T extends { args: infer Args extends InputList } ? Args : InputList
>;

export interface PromptItem extends Item<PromptListing> {
  readonly input: Input;
  readonly isForUsers: boolean;
  readonly isForModels: boolean;
  readonly handler: PromptCallback<LooseObject, boolean>;
}

const PROMPT_KEYS = ["schema", "args", "cb", "userInvocable", "disableModelInvocation"];

/** `sharedInput` is that of another prompt with the same arguments. */
export function buildPrompt(
  definition: PromptDefinitionWithoutCallback,
  handler: PromptItem["handler"] | undefined,
  sharedInput?: Input,
): PromptItem {
  const { name, description = "" } = definition;
  if (typeof handler !== "function") {
    throw new Error(`Prompt '${name}' must have either a cb property or a callback parameter`);
  }
  return buildItem("Prompt", definition, PROMPT_KEYS, () => {
    const input = sharedInput ?? new Input(definition);
    const listed = input.fields.map(({ name, title, description, required }) => ({
      name,
      title,
      description,
      required,
    }));
    const invokers = {
      isForUsers: definition.userInvocable !== false,
      isForModels: !definition.disableModelInvocation,
    };
    return { key: name, input, handler, ...invokers, listing: { description, arguments: listed } };
  });
}
