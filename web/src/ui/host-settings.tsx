import type { JSX } from "preact";
import type { HostSetting } from "../../../src/apps/cli/dev/contract.js";
import { Snippet } from "./snippet.js";
import { stored } from "./stored.js";
import { Tabs } from "./tabs.js";

/** The title of the host that this person uses. */
export const chosenHost = stored("localStorage", "host", "Claude Code");

export function HostTabs({ hosts }: { hosts: string[] }): JSX.Element {
  const choose = (host: string): void => {
    chosenHost.value = host;
  };
  return (
    <Tabs label="Host" tabs={hosts.map((id) => ({ id, content: id }))} current={chosenHost.value} onPick={choose} />
  );
}

/** What to paste into the chosen host. */
export function ChosenSetting({ settings }: { settings: HostSetting[] }): JSX.Element | null {
  const setting = settings.find(({ host }) => host === chosenHost.value);
  return setting ? <Snippet title={setting.where} label="Copy the settings" text={setting.text} /> : null;
}
