// A large company's library in git, and its people.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { promptFile } from "./folder.js";
import { itemName, times } from "./library.js";

const TEAMS = 10;
/** The first prompts get a tenth of all edits. */
export const OFTEN_EDITED = 10;

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
const file = (path, text) => `M 644 inline ${path}\n${data(text)}`;
const commit = (branch, turn, rest) =>
  `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> ${1.7e9 + turn * 3600} +0000\n${data("Edit")}${rest}`;

/** Each person has a channel, and a set of teams that is nobody else's. */
export function rolesOf({ channels }, person) {
  const teams = times(TEAMS, (team) => `team-${team}`).filter((_, team) => (person >> team) % 2 === 0);
  return [`channel-${person % channels}`, ...teams];
}

/** The first half of the prompts is for everybody, and the teams share out the rest. */
function sourceOf({ prompts }, index) {
  return index < prompts / 2 ? "common" : `team-${Math.floor((index / prompts - 0.5) * 2 * TEAMS)}`;
}

function manifest({ channels }) {
  const teams = times(TEAMS, (team) => `  team-${team}: { path: team-${team}, prefix: false, roles: [team-${team}] }`);
  const branches = times(channels, (at) => `  channel-${at}: { ref: next-${at}, roles: [channel-${at}] }`);
  return [
    "sources:",
    "  common: { path: common, prefix: false, public: true }",
    ...teams,
    "channels:",
    ...branches,
  ].join("\n");
}

/** Gives the URL to serve. Each channel's branch left main 50 commits ago, and has changed five prompts. */
export function makeCompany(folder, work) {
  const { prompts, commits, channels } = work;
  const edit = (index, mark) =>
    file(
      `${sourceOf(work, index)}/group-${Math.floor(index / 100)}/${itemName(index)}.md`,
      `${promptFile({ files: "imported", long: true }, `Review a change by checklist ${index}`)}\n${mark}\n`,
    );
  const script = [
    commit("main", 0, file("cuecard.yaml", manifest(work)) + times(prompts, (index) => edit(index, "")).join("")),
  ];
  for (let turn = 1; turn < commits; turn++) {
    const index = turn % 10 === 0 ? (turn / 10) % OFTEN_EDITED : (turn * 7919) % prompts;
    script.push(commit("main", turn, edit(index, `Edit ${turn}`)));
    if (turn !== commits - 50) continue;
    for (let at = 0; at < channels; at++) {
      const edits = times(5, (step) => edit(OFTEN_EDITED + at * 5 + step, `Channel ${at}`));
      script.push(commit(`next-${at}`, turn, `from refs/heads/main\n${edits.join("")}`));
    }
  }
  execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch", "main", folder]);
  execFileSync("git", ["-C", folder, "fast-import", "--quiet"], { input: script.join("") });
  return `git+${pathToFileURL(folder)}#main`;
}
