/** The command line itself is wrong, as opposed to the work that it asked for having failed. */
export class UsageError extends Error {}

/** A module could not be loaded. `file` is absolute, and is the file at fault where that is known. */
export class ModuleError extends Error {
  constructor(
    message: string,
    readonly file: string,
    readonly line = 1,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
