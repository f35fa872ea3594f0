import type { DialectInput, ReferenceResolver } from "../definition.js";
import type { Document } from "../header/header.js";

function needOtherFiles(): never {
  throw new Error("it needs other files of the library");
}

const NO_REFERENCES: ReferenceResolver = { partial: needOtherFiles, attachment: needOtherFiles };

/** For reading a file with nobody to warn. */
export function asDialectInput(document: Document, references: ReferenceResolver = NO_REFERENCES): DialectInput {
  return { ...document, references, warn: (): void => {} };
}
