import type { MCPServer } from "../../index.js";
import { openSignIn, type SignInParts } from "../catalogue/sign-in/parts.js";
import type { ServeFlags } from "./flags/serve.js";

export function openSignInWithFlags(
  server: MCPServer,
  { data, catalogueClientId: id }: ServeFlags,
): Promise<SignInParts> {
  const client = id ? { id, secret: process.env.CUECARD_CATALOGUE_CLIENT_SECRET || undefined } : undefined;
  return openSignIn(server, { data, client });
}
