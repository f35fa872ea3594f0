import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { endGroup, type HostName, type Turn } from "./machine.js";

const PATIENCE = { timeout: 60_000, interval: 100 };

/** Opens a host as a person does, in a tmux server of its own. */
export async function openTerminal({ home, project, env, setUp }, host: HostName, turn: Turn) {
  const { model, env: hostEnv } = await setUp(host, turn);
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-S", join(home, "tmux"), ...args], {
      env: { ...env, ...hostEnv, LANG: "C.UTF-8" },
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x", "100", "-y", "40", "-c", project, host, ...(turn.flags ?? []));
  const leader = Number(tmux("display-message", "-p", "#{pane_pid}"));
  // Left to end by itself, it would go on writing in the home folder.
  onTestFinished(() => endGroup(leader));

  const screen = () => tmux("capture-pane", "-p");
  async function until(pattern: RegExp | string) {
    await expect.poll(screen, PATIENCE).toMatch(pattern);
    return screen();
  }
  return {
    until,
    close: () => endGroup(leader),
    press: (key: string) => tmux("send-keys", key),
    async type(text: string) {
      tmux("send-keys", "-l", "--", text);
      await until(text);
      // An Enter that comes at once is taken for part of a paste.
      await setTimeout(300);
    },
    /** A menu that was opened before the server answered stays as it is, so the last key is typed again. */
    async menu(text: string, entry: RegExp) {
      tmux("send-keys", "-l", "--", text);
      const retyped = async () => {
        tmux("send-keys", "BSpace");
        await setTimeout(200);
        tmux("send-keys", "-l", "--", text.at(-1));
        await setTimeout(800);
        return screen();
      };
      await expect.poll(retyped, PATIENCE).toMatch(entry);
      return until(entry);
    },
    /** The text that the model gets. */
    async sent() {
      await expect.poll(() => model.requests.length || screen(), PATIENCE).toBe(1);
      return model.requests[0].text;
    },
  };
}
