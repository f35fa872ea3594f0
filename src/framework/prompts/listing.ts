import type { Fit } from "../core/fit.js";
import type { PromptListing } from "../protocol/types.js";
import { describeArgument, usageOf } from "../schema/describe.js";
import type { Field } from "../schema/field.js";
import type { Listed } from "../sources/entry.js";

/** Each argument's description gains its choices and default, for the arguments that `isDescribed` takes. */
export function describedListing(
  { name, entry: { item } }: Listed<"prompt">,
  isDescribed: (field: Field) => boolean = () => true,
): PromptListing {
  const described = item.listing.arguments?.map((argument, index) => {
    const field = item.input.fields[index] as Field;
    return isDescribed(field) ? { ...argument, description: describeArgument(field) } : argument;
  });
  return { ...item.listing, name, arguments: described };
}

export function listingFor(prompt: Listed<"prompt">, { key, quirks, askMissing }: Fit): PromptListing {
  // Nobody can guess an enum's values, whatever their client.
  const listing = describedListing(prompt, ({ branches }) => key !== "" || branches.some((branch) => branch.enum));
  const { typing } = quirks;
  if (!typing) return listing;

  // Where arguments are typed on one line, a menu shows only the prompt's own description.
  const { fields } = prompt.entry.item.input;
  const usage = usageOf(fields);
  const isEvident = fields.length <= 1 && !/[:=]/.test(usage);
  if (!isEvident) listing.description = `${listing.description} ${usage}`.trimStart();
  if (typing === "placeholders") return listing;

  const asksInForms = askMissing && quirks.asksInForms;
  const own = (listing.arguments ?? []).map((argument) => (asksInForms ? { ...argument, required: false } : argument));
  return { ...listing, arguments: typing.list(own, fields) };
}
