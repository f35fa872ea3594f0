import {
  Bot,
  Braces,
  FileText,
  GraduationCap,
  MessageSquareText,
  ScrollText,
  Server,
  Webhook,
  Wrench,
} from "lucide-preact";
import type { JSX } from "preact";
import type { Listing } from "../mcp/types.js";
import { theme } from "./theme.js";

const GLYPHS = {
  prompts: MessageSquareText,
  prompt: MessageSquareText,
  skill: GraduationCap,
  subagent: Bot,
  instruction: ScrollText,
  hooks: Webhook,
  mcp: Server,
  tools: Wrench,
  resources: FileText,
  resourceTemplates: Braces,
};

/** The item's own icon, if it is inline: the page loads nothing from elsewhere. */
export function ItemIcon({ kind, listing }: { kind: keyof typeof GLYPHS; listing: Listing }): JSX.Element {
  const inline = listing.icons?.filter(({ src }) => src.startsWith("data:image/")) ?? [];
  const icon = inline.find((icon) => icon.theme === theme.value) ?? inline.find((icon) => !icon.theme) ?? inline[0];
  const Glyph = GLYPHS[kind];
  return <span class="item-icon">{icon ? <img src={icon.src} alt="" /> : <Glyph />}</span>;
}
