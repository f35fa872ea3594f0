import { CircleAlert } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { ErrorCode } from "../../../src/framework/protocol/errors.js";
import type { RpcError } from "../mcp/types.js";

/** The errors that may pass by themselves. The page's own code for no answer is 0. */
const PASSING: Record<number, string> = {
  0: "No answer",
  [ErrorCode.RateLimited]: "Too many requests",
  [ErrorCode.Timeout]: "It took too long",
  [ErrorCode.Unavailable]: "The server is busy",
};

interface ErrorCardProps {
  error: RpcError;
  showsCode?: boolean;
  /** Absent if the call runs only on request. */
  onRetry?: () => void;
  children: ComponentChildren;
}

export function ErrorCard({ error: { code, message }, showsCode, onRetry, children }: ErrorCardProps): JSX.Element {
  const passing = PASSING[code];
  const advice = onRetry ? "The result comes back in a moment." : "Wait a moment, and run it again.";
  return (
    <div class="card error-card" role="alert">
      <header>
        <CircleAlert />
        <span class="role">{passing ?? (showsCode ? `Error ${code}` : "It did not work")}</span>
        {passing && onRetry && (
          <button type="button" class="button quiet small" onClick={onRetry}>
            Try again
          </button>
        )}
      </header>
      <p>{code === ErrorCode.RateLimited && !showsCode ? advice : message}</p>
      {children}
    </div>
  );
}
