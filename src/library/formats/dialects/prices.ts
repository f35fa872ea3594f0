// Tells a sum of money from a numbered argument, by the words around it.

/** No imperative is among these: "Save $1" and "Pay $1" may well be orders. */
const BEFORE =
  /(?:\$|\b(?:costs?|costing|wastes?|wasted|spends|spent|saves|pays|paid|charges|worth|priced at|(?:price|fee|budget) (?:is|of)|US)[ ~]*(?:(?:about|only|just|around|over|under|up to|at least|(?:more|less) than) )?)$/i;
const PERIOD = "(?:mo|month|yr|year|week|day|hr|hour|min|minute|user|seat|call|request|run|[\\d.]*[KM])";
const AFTER = new RegExp(
  String.raw`^(?:\+(?![\w$])|(?:/| an? | per )${PERIOD}(?![\w/-]|\.\w)|[-\u2013]\$?\d(?:[\dkKM]|[.,]\d)| (?:USD|dollars?|[mb]illion)\b| (?:of|in) (?:\w+ )?(?:credit|fee|cost|saving|revenue)s?\b)`,
);
const CONTEXT = 40;

/** Whether the dollar and one digit at `offset` read as a price. In `$$1`, the first dollar makes it one. */
export function isPrice(body: string, offset: number): boolean {
  const before = body.slice(Math.max(0, offset - CONTEXT), offset);
  return BEFORE.test(before) || (!before.endsWith("/") && AFTER.test(body.slice(offset + 2, offset + CONTEXT)));
}

/** Whether the text has sums that could be nothing else, such as `$12` or `$X/month`. */
export function speaksOfMoney(body: string): boolean {
  return /\$(?:\d[\dKkM]|\d[.,]\d|X+\b)/.test(body);
}
