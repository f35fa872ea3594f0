export interface Accepted {
  readonly json: boolean;
  readonly events: boolean;
}

const BOTH: Accepted = { json: true, events: true };
const USUAL_ACCEPT = "application/json, text/event-stream";
const REFUSED = /;\s*q=0(\.0*)?\s*(;|$)/;

/** Which of the two response types an `Accept` header allows. */
export function acceptedTypes(header: string | undefined): Accepted {
  if (!header || header === USUAL_ACCEPT) return BOTH;
  const ranges = new Map(
    header
      .toLowerCase()
      .split(",")
      .map((range) => [essenceOf(range), !REFUSED.test(range)]),
  );
  const allows = (type: string, family: string): boolean =>
    ranges.get(type) ?? ranges.get(family) ?? ranges.get("*/*") ?? false;
  return { json: allows("application/json", "application/*"), events: allows("text/event-stream", "text/*") };
}

/** Any web page may send a form or plain text without asking first, so only JSON is taken. */
export function isJson(contentType: string | undefined): boolean {
  return (
    contentType === "application/json" || !contentType || essenceOf(contentType.toLowerCase()) === "application/json"
  );
}

function essenceOf(mediaType: string): string {
  return (mediaType.split(";", 1)[0] as string).trim();
}
