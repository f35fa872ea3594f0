import { Check, Copy, type LucideIcon } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const CONFIRMATION_MS = 1400;

interface CopyButtonProps {
  label: string;
  /** With none, the button is off. */
  text: string;
  /** Is called in place of copying, while the text is not ready for that. */
  instead?: () => void;
  compact?: boolean;
  caption?: string;
  icon?: LucideIcon;
}

export function CopyButton({
  label,
  text,
  instead,
  compact,
  caption = "Copy",
  icon: Icon = Copy,
}: CopyButtonProps): JSX.Element {
  const [outcome, setOutcome] = useState<"Copied" | "Not copied" | undefined>(undefined);
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // It was refused, or the page came over plain http and has no clipboard.
      setOutcome("Not copied");
    }
  }
  return (
    <button
      type="button"
      class={compact ? "button quiet small" : "button"}
      aria-label={label}
      title={label}
      disabled={!text}
      onClick={instead ?? copy}
    >
      {outcome === "Copied" ? <Check /> : <Icon />}
      {(!compact || outcome === "Not copied") && <span class="wide-only">{outcome ?? caption}</span>}
    </button>
  );
}
