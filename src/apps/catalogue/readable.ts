// Whether the server would give a visitor an item's text.

import type { LooseObject } from "../../framework/protocol/types.js";
import { SKILL_FILE } from "../../framework/resources/bundle-files.js";
import { bundleUri } from "../../framework/sources/bundle-uri.js";
import { componentUri } from "../../framework/sources/component-uri.js";
import {
  COMPONENT_KINDS,
  type ComponentKind,
  type Entry,
  isReadableKind,
  type Listed,
} from "../../framework/sources/entry.js";
import { type FilePrompt, isSkill } from "../../framework/sources/library.js";
import { isRefusal, unlessRefused, type Visitor } from "./visitor.js";

/** As a route's query names an item. Any kind but a component's means a prompt or skill. */
export interface Asked {
  kind?: string;
  name?: string;
}

/** A prompt from a file, which the server has just agreed to give this visitor. */
export interface ReadablePrompt {
  entry: Entry<"prompt">;
  prompt: FilePrompt;
  /** The files that go with it, under the name that they have as resources. */
  bundle?: Listed<"bundle">;
}

/** Asks the pipeline, since middleware may refuse what the rules allow. It never runs a prompt that is code. */
export async function readableBy(visitor: Visitor, name: string): Promise<ReadablePrompt | undefined> {
  const { view } = visitor;
  const entry = view.find("prompt", name);
  if (!entry?.prompt) return undefined;
  const bundle = view.bundleOf(entry);
  const skillUri = bundle && isSkill(bundle.entry.item) && bundleUri(bundle.name, SKILL_FILE);
  try {
    await (skillUri && !entry.item.isForUsers ? visitor.readResource(skillUri) : visitor.getPrompt(name));
  } catch (error) {
    // To be told of missing arguments is to have been let through.
    if (!isRefusal(error)) throw error;
    if (!(error.data as LooseObject | undefined)?.issues) return undefined;
  }
  return { entry, prompt: entry.prompt, bundle };
}

/** The same for a component. */
export async function readableComponent(visitor: Visitor, asked: Asked): Promise<Listed<ComponentKind> | undefined> {
  const { kind } = asked;
  if (!isComponentKind(kind)) return undefined;
  const { view } = visitor;
  const entry = view.find(kind, asked.name ?? "");
  const name = entry && view.nameOf(kind, entry);
  if (!entry || name === undefined || !(await visitor.getsWholeFiles())) return undefined;
  if (isReadableKind(kind) && !(await unlessRefused(visitor.readResource(componentUri(kind, name))))) return undefined;
  return { name, entry };
}

export function isComponentKind(kind: string | undefined): kind is ComponentKind {
  return COMPONENT_KINDS.includes(kind as ComponentKind);
}
