import { showsForms } from "../core/asking/questions.js";
import { CallContext } from "../core/call-context.js";
import type { Client } from "../core/client.js";
import type { Context } from "../definitions/context.js";
import type { JsonObject } from "../protocol/types.js";
import { Faults } from "../schema/faults.js";
import { formOf } from "../schema/form.js";
import type { Entry } from "../sources/entry.js";

const MOST_TRIES = 3;

/** Asks the user for the arguments that are at fault, if the client can show a form. Otherwise they fail the call. */
export async function askForMissing(
  { item: { listing, input }, names: [promptName] }: Entry<"prompt">,
  sent: JsonObject,
  firstFaults: Faults,
  ctx: Context,
  client: Client,
): Promise<JsonObject> {
  const questions = showsForms(client) ? CallContext.questionsOf(ctx) : undefined;
  let given = sent;
  let faults = firstFaults;

  for (let attempt = 1; questions && attempt <= MOST_TRIES; attempt++) {
    const faulty = input.fields.filter(({ name }) => faults.list.some(({ argument }) => argument === name));
    if (faulty.length === 0) break;
    const message = messageFor(listing.title ?? promptName, faults, given);
    const answer = await questions.form(`arguments-${attempt}`, message, formOf(faulty, client.version));
    if (answer.action !== "accept") break;

    given = { ...given, ...Object.fromEntries(faulty.map(({ name }) => [name, answer.content[name]])) };
    const decoded = await input.decode(given);
    if (!(decoded instanceof Faults)) return decoded;
    faults = decoded;
  }
  throw faults.toError(`Prompt '${promptName}'`);
}

/** The form itself shows what is missing, so only a value that was refused needs explaining. */
function messageFor(title: string, { list }: Faults, given: JsonObject): string {
  const refused = list.filter(({ argument }) => argument !== undefined && given[argument] !== undefined);
  return refused.length > 0 ? new Faults(refused).sentence(title) : `${title} needs a few more details.`;
}
