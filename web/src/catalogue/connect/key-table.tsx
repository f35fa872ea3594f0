import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PersonalKey } from "../../../../src/apps/catalogue/sign-in/contract.js";
import { Dialog } from "../../ui/dialog.js";
import { RelativeTime } from "../shell/time.js";
import { endKey } from "../state/keys.js";
import { reasonOf, refresh } from "../state/library.js";

export function ownerName({ owner }: PersonalKey): string {
  return owner.email ?? owner.name ?? owner.userId;
}

export function KeyTable({ keys, showsOwners }: { keys: PersonalKey[]; showsOwners?: boolean }): JSX.Element {
  const [ending, setEnding] = useState<PersonalKey | undefined>(undefined);
  const nameOf = (key: PersonalKey): string =>
    showsOwners ? `the key of ${ownerName(key)} for ${key.label}` : `your key for ${key.label}`;
  return (
    <>
      <table class="card rows">
        <thead>
          <tr>
            <th>{showsOwners ? "Owner" : "For"}</th>
            {showsOwners && <th class="wide-only">For</th>}
            <th class="wide-only">Made</th>
            <th>Last used</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {keys.map((key) => (
            <tr key={key.id}>
              <th scope="row">
                {showsOwners ? ownerName(key) : key.label} {key.expires && <Expiry time={key.expires} />}
                {showsOwners && <small class="narrow-only below">{key.label}</small>}
              </th>
              {showsOwners && <td class="wide-only">{key.label}</td>}
              <td class="wide-only">
                <RelativeTime time={key.created} />
              </td>
              <td>{key.lastUsed ? <RelativeTime time={key.lastUsed} /> : <span class="muted">Never</span>}</td>
              <td class="number">
                <button type="button" class="button" aria-label={`End ${nameOf(key)}`} onClick={() => setEnding(key)}>
                  End
                </button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {ending && <EndDialog id={ending.id} name={nameOf(ending)} onClose={() => setEnding(undefined)} />}
    </>
  );
}

function Expiry({ time }: { time: string }): JSX.Element {
  return (
    <span class="badge plain" title="Its owner's next sign-in here renews it">
      {Date.parse(time) < Date.now() ? "Ran out" : "Runs out"} <RelativeTime time={time} />
    </span>
  );
}

function EndDialog({ id, name, onClose }: { id: string; name: string; onClose: () => void }): JSX.Element {
  const [failure, setFailure] = useState<string | undefined>(undefined);
  async function end(): Promise<void> {
    try {
      await endKey(id);
      onClose();
    } catch (error) {
      setFailure(reasonOf(error));
    }
    await refresh();
  }
  return (
    <Dialog title="End this key?" onClose={onClose}>
      <div class="confirmation">
        <p>This ends {name} at once. A host that has it loses the library at its next update. It cannot be undone.</p>
        {failure && (
          <p class="field-error" role="alert">
            {failure}
          </p>
        )}
        <div class="actions">
          <button type="button" class="button" onClick={onClose}>
            Keep it
          </button>
          <button type="button" class="button danger" onClick={end}>
            End the key
          </button>
        </div>
      </div>
    </Dialog>
  );
}
