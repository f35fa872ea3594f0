import { CircleCheck, LoaderCircle } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PersonalKey } from "../../../../src/apps/catalogue/sign-in/contract.js";
import type { Host } from "../../../../src/framework/hosts/host.js";
import type { PersonRow } from "../../../../src/operations/usage/types.js";
import { RelativeTime } from "../shell/time.js";
import { refresh } from "../state/library.js";
import { useCatalogue } from "../state/use-catalogue.js";

const POLL_MS = 2000;

/** A new key is in no other host, so its first use is this one's. */
export function KeyConnection({ host, keyId }: { host: Host; keyId: string }): JSX.Element {
  const hasConnected = useRef(false);
  const { body } = useCatalogue<PersonalKey[]>("keys", {}, useTicks(!hasConnected.current));
  hasConnected.current ||= Boolean(body?.find(({ id }) => id === keyId)?.lastUsed);
  return <Connection host={host} hasConnected={hasConnected.current} />;
}

/** With a key that they had before, the sign is that this host fetches the library anew. */
export function DeliveryConnection({ host }: { host: Host }): JSX.Element {
  const hasConnected = useRef(false);
  const { body } = useCatalogue<PersonRow[]>("deliveries", {}, useTicks(!hasConnected.current));
  const lastSeen = body && (body.find((row) => row.host === host.id)?.lastSeen ?? "");
  const atFirst = useRef(lastSeen);
  atFirst.current ??= lastSeen;
  hasConnected.current ||= Boolean(lastSeen) && lastSeen !== atFirst.current;
  return <Connection host={host} hasConnected={hasConnected.current} earlier={atFirst.current} />;
}

function Connection(props: { host: Host; hasConnected: boolean; earlier?: string }): JSX.Element {
  const { host, hasConnected, earlier } = props;
  // The list of keys says when each was last used.
  useEffect(() => void (hasConnected && refresh()), [hasConnected]);
  return (
    <div class="connection" role="status" data-connected={hasConnected}>
      {hasConnected ? <CircleCheck /> : <LoaderCircle />}
      <span>
        {hasConnected ? `${host.title} has connected.` : `Waiting for ${host.title}…`}
        {!hasConnected && earlier && (
          <small>
            It was last here <RelativeTime time={earlier} />.
          </small>
        )}
      </span>
    </div>
  );
}

/** Counts up while the page is in sight. */
function useTicks(isRunning: boolean): number {
  const [ticks, setTicks] = useState(0);
  const running = useRef(isRunning);
  running.current = isRunning;
  useEffect(() => {
    const timer = setInterval(() => running.current && !document.hidden && setTicks((count) => count + 1), POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return ticks;
}
