/** Names a service and carries its type. */
export interface Token<T> {
  readonly name: string;
  /** Never set: it only holds the type. */
  readonly type?: T;
}

/**
 * Makes the token for a service. Two tokens are never equal, whatever their names.
 *
 * @example const Db = token<Database>("database");
 */
export function token<T>(name: string): Token<T> {
  return { name };
}
