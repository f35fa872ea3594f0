import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Connections } from "../../../../src/apps/cli/dev/contract.js";
import { Dialog } from "../../ui/dialog.js";
import { Snippet } from "../../ui/snippet.js";
import { stored } from "../../ui/stored.js";
import { Tabs } from "../../ui/tabs.js";
import { library } from "../state/library.js";
import { callerQuery } from "../state/route.js";
import { useDev } from "../state/use-dev.js";

const WAYS: { id: keyof Connections; content: string; explanation: string }[] = [
  {
    id: "stdio",
    content: "For every day",
    explanation:
      "The host starts its own server, so this works with the playground closed. It is the caller that you are viewing as.",
  },
  {
    id: "dev",
    content: "To this playground",
    explanation: "The host joins this server as the caller that you are viewing as, and hears of every save.",
  },
];

/** The title of the host that this person uses. */
const chosenHost = stored("localStorage", "host", "Claude Code");

function chooseHost(host: string): void {
  chosenHost.value = host;
}

export function Connect({ onClose }: { onClose: () => void }): JSX.Element {
  const [way, setWay] = useState<keyof Connections>("stdio");
  const name = new URLSearchParams({ name: library.value?.server?.name ?? "" });
  const settings = useDev<Connections>(`hosts?${name}&${callerQuery.value}`)?.[way] ?? [];
  const hosts = settings.map(({ host }) => ({ id: host, content: host }));
  const setting = settings.find(({ host }) => host === chosenHost.value);
  return (
    <Dialog title="Connect a host" onClose={onClose}>
      <div class="connect">
        <Tabs label="Connection" tabs={WAYS} current={way} onPick={setWay} />
        <p>{WAYS.find(({ id }) => id === way)?.explanation}</p>
        <Tabs label="Host" tabs={hosts} current={chosenHost.value} onPick={chooseHost} />
        {setting && <Snippet title={setting.where} label="Copy the settings" text={setting.text} />}
      </div>
    </Dialog>
  );
}
