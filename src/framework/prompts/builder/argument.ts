/**
 * An argument in the builder's `withArgs`. A bare string there is a required argument.
 *
 * @example prompt.withArgs(["lang", PromptArgument.optional("tone", "How blunt to be")])
 */
export class PromptArgument<Required extends boolean = boolean> {
  constructor(
    readonly name: string,
    readonly required: Required,
    readonly description?: string,
    readonly title?: string,
  ) {}

  static required(name: string, description?: string): PromptArgument<true> {
    return new PromptArgument(name, true, description);
  }

  static optional(name: string, description?: string): PromptArgument<false> {
    return new PromptArgument(name, false, description);
  }

  static named<Required extends boolean>(name: string, required: Required): PromptArgument<Required> {
    return new PromptArgument(name, required);
  }
}
