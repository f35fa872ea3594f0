import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { TypedCallToolResult } from "../content/helpers.js";
import type { Content } from "../content/messages.js";
import type { LooseObject, ToolAnnotations, ToolListing } from "../protocol/types.js";
import { type Checker, schemaChecker } from "../schema/checker.js";
import { Input, publishable } from "../schema/input.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { type AppDefinition, buildApp, withAppUri } from "./app.js";
import type { Context } from "./context.js";
import type { InputList, Inputs, Schema } from "./infer.js";
import { buildItem, type Definition, type Item } from "./item.js";
import { type MirroredParam, mirroredParams } from "./mirrored-params.js";
import type { ResourceItem } from "./resource.js";

export interface ToolDefinition<
  S extends Schema = Schema,
  Args extends InputList = InputList,
  Output extends Schema = Schema,
> extends Definition,
    Inputs<S, Args> {
  /** Describes the structured content, which is checked against it. */
  outputSchema?: Output;
  annotations?: ToolAnnotations;
  /** Runs it as a task, which the client polls. With `true`, a client without tasks waits for the result as usual. */
  task?: boolean | "required";
  /** A page that hosts with MCP Apps show for its result. Whoever may call the tool may read the page. */
  app?: AppDefinition;
}

/** With an `outputSchema`, its data, bare or in `object()`. Without one, any content, any data, or nothing. */
export type ToolOutput<Output = Schema> = [Output] extends [StandardSchemaV1]
  ? StandardSchemaV1.InferInput<Output> | TypedCallToolResult<StandardSchemaV1.InferInput<Output>>
  : // biome-ignore lint/suspicious/noConfusingVoidType: a tool may only act
    Content | readonly Content[] | LooseObject | void;

export type ToolCallback<TInput = LooseObject, Output = Schema, HasOAuth extends boolean = false> = {
  handle(args: TInput, ctx: Context<HasOAuth>): MaybePromise<ToolOutput<Output>>;
}["handle"];

export interface ToolItem extends Item<ToolListing> {
  readonly input: Input;
  readonly output: Checker | undefined;
  readonly mirrored: readonly MirroredParam[];
  readonly handler: ToolCallback<LooseObject, Schema, boolean>;
  readonly task: ToolDefinition["task"];
  readonly app: ResourceItem | undefined;
}

const TOOL_KEYS = ["schema", "args", "outputSchema", "annotations", "task", "app"];

export function buildTool(definition: ToolDefinition, handler: ToolItem["handler"]): ToolItem {
  const { name, description = "", annotations, task = false } = definition;
  return buildItem("Tool", withAppUri(definition), TOOL_KEYS, () => {
    if (typeof handler !== "function") throw new TypeError("the handler must be a function");
    if (typeof task !== "boolean" && task !== "required") throw new TypeError('task must be true, false or "required"');
    const app = definition.app && buildApp(definition.app, definition);
    const input = new Input(definition);
    const output = definition.outputSchema && schemaChecker(definition.outputSchema, "output");
    const inputSchema = input.jsonSchema;
    const outputSchema = output && publishable(output.jsonSchema);
    if (outputSchema && outputSchema.type !== "object") {
      throw new TypeError("the outputSchema must describe an object, since handshake clients take nothing else");
    }
    const listing = { description, inputSchema, outputSchema, annotations };
    return { key: name, input, output, handler, task, app, mirrored: mirroredParams(inputSchema), listing };
  });
}
