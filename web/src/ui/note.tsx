import { Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";

interface NoteProps {
  children: ComponentChildren;
  isWarning?: boolean;
  action?: { label: string; onClick: () => void };
}

export function Note({ children, isWarning, action }: NoteProps): JSX.Element {
  return (
    <div class={isWarning ? "note caution" : "note"}>
      {isWarning ? <TriangleAlert /> : <Info />}
      <span>{children}</span>
      {action && (
        <button type="button" class="link" onClick={action.onClick}>
          {action.label}
        </button>
      )}
    </div>
  );
}
