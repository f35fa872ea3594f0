import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Connections } from "../../../../src/apps/cli/dev/contract.js";
import { Dialog } from "../../ui/dialog.js";
import { ChosenSetting, HostTabs } from "../../ui/host-settings.js";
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

export function Connect({ onClose }: { onClose: () => void }): JSX.Element {
  const [way, setWay] = useState<keyof Connections>("stdio");
  const name = new URLSearchParams({ name: library.value?.server?.name ?? "" });
  const settings = useDev<Connections>(`hosts?${name}&${callerQuery.value}`)?.[way] ?? [];
  return (
    <Dialog title="Connect a host" onClose={onClose}>
      <div class="connect">
        <Tabs label="Connection" tabs={WAYS} current={way} onPick={setWay} />
        <p>{WAYS.find(({ id }) => id === way)?.explanation}</p>
        <HostTabs hosts={settings.map(({ host }) => host)} />
        <ChosenSetting settings={settings} />
      </div>
    </Dialog>
  );
}
