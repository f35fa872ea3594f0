// What to paste, for the visitor's own shell and with their own key.

import { KeyRound } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { KEY_TO_COME, type ShellLines } from "../../../../src/apps/catalogue/contract.js";
import type { Host } from "../../../../src/framework/hosts/host.js";
import { Snippet } from "../../ui/snippet.js";
import { stored } from "../../ui/stored.js";
import { Tabs } from "../../ui/tabs.js";
import { madeKeys, makeKey } from "../state/keys.js";
import { reasonOf } from "../state/library.js";

type Shell = keyof ShellLines;

const SHELLS: { id: Shell; content: string; program: string }[] = [
  { id: "posix", content: "macOS or Linux", program: "Terminal" },
  { id: "powershell", content: "Windows", program: "PowerShell" },
];

const shell = stored<Shell>("localStorage", "shell", /Windows/.test(navigator.userAgent) ? "powershell" : "posix");

export function ShellChoice(): JSX.Element {
  const choose = (id: Shell): void => {
    shell.value = id;
  };
  return <Tabs label="Your computer" tabs={SHELLS} current={shell.value} onPick={choose} />;
}

export function PasteLines({ host, label, lines }: { host: Host; label: string; lines: ShellLines }): JSX.Element {
  const program = SHELLS.find(({ id }) => id === shell.value)?.program;
  return <Paste host={host} title={`Paste into ${program}`} label={label} text={lines[shell.value]} />;
}

interface PasteProps {
  host: Host;
  title: string;
  label: string;
  text: string;
}

/** A key is made only on request, so that looking at the page leaves none behind. */
export function Paste({ host, title, label, text }: PasteProps): JSX.Element {
  const key = madeKeys.value[host.id]?.key;
  if (!key && text.includes(KEY_TO_COME)) return <KeyRequest host={host} />;
  return <Snippet title={title} label={label} text={text.replaceAll(KEY_TO_COME, key ?? "")} />;
}

function KeyRequest({ host }: { host: Host }): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string | undefined>(undefined);
  async function request(): Promise<void> {
    setBusy(true);
    await makeKey(host).catch((error) => setFailure(reasonOf(error)));
    setBusy(false);
  }
  return (
    <div class="card offer">
      <div>
        <p>What you paste holds a key of your own, by which the library knows your {host.title}.</p>
        {failure && (
          <p class="field-error" role="alert">
            {failure}
          </p>
        )}
      </div>
      <button type="button" class="button primary" disabled={isBusy} onClick={request}>
        <KeyRound /> Make my key
      </button>
    </div>
  );
}
