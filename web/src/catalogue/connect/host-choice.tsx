import { computed } from "@preact/signals";
import type { JSX } from "preact";
import type { Host } from "../../../../src/framework/hosts/host.js";
import { HOSTS } from "../../../../src/framework/hosts/hosts.js";
import { stored } from "../../ui/stored.js";

const chosenId = stored("localStorage", "own-host", "");

/** The one that this person uses, once they have said. */
export const ownHost = computed((): Host | undefined => HOSTS.find(({ id }) => id === chosenId.value));

export function HostChoice(): JSX.Element {
  const choose = (id: string): void => {
    chosenId.value = id;
  };
  return (
    <fieldset class="host-choice" aria-label="Your host">
      {HOSTS.map(({ id, title }) => (
        <label key={id} class="chip">
          <input type="radio" name="host" checked={id === chosenId.value} onChange={() => choose(id)} />
          {title}
        </label>
      ))}
    </fieldset>
  );
}
