// A session asks for few of a library's prompts. So a prompt is kept as its bytes, and is read again for its first get.

import type { JsonObject } from "../../framework/protocol/types.js";
import type { MaybePromise } from "../../framework/support/maybe-promise.js";
import type { DialectName, DialectOutput, Referenced } from "./definition.js";
import { DIALECTS } from "./dialects/index.js";
import { asDialectInput } from "./dialects/input.js";
import type { Document } from "./header/header.js";
import { decode } from "./text.js";

/** A file that a prompt renders or attaches, and what its tag calls it. */
export interface UsedFile extends Referenced {
  reference: string;
  isAttached: boolean;
}

export type Render = (values: JsonObject) => MaybePromise<ReturnType<DialectOutput["render"]>>;

/** For a file that has compiled without an error, with the files that it used then. */
export function renderer(name: DialectName, bytes: Uint8Array, used: readonly UsedFile[]): Render {
  let render: Render = async (values) => {
    const finder = (isAttached: boolean) => (reference: string) =>
      used.find((file) => file.reference === reference && file.isAttached === isAttached) as UsedFile;
    const dialect = DIALECTS[name];
    const document = dialect.split(decode(bytes)) as Document;
    const references = { partial: finder(false), attachment: finder(true) };
    ({ render } = await dialect.read(asDialectInput(document, references)));
    return render(values);
  };
  return (values) => render(values);
}
