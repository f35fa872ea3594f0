interface Plugin {
  name: string;
  /** Its folder, in the source. */
  path: string;
}

/** A folder in which prompts are looked for. A plugin may name a single file too. */
export interface PromptFolder {
  path: string;
  /** `anything` is a folder that is read whole. The others are a host's, and give what the host would offer. */
  holds: "anything" | "commands" | "skills";
  /** The one kind of command file that the host reads. */
  extension?: string;
  plugin?: Plugin;
}
