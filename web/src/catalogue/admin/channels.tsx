import type { JSX } from "preact";
import type { LibraryStatus } from "../../../../src/operations/usage/types.js";
import { counted } from "../../ui/counted.js";
import { Commit } from "../shell/release.js";

type Channel = NonNullable<LibraryStatus["channels"]>[number];

/** `stable` has the commit of each library that comes from git. */
export function Channels({ stable, channels }: { stable: string[]; channels: Channel[] }): JSX.Element {
  return (
    <table class="card rows channels">
      <thead>
        <tr>
          <th>Channel</th>
          <th>Its people get</th>
        </tr>
      </thead>
      <tbody>
        {stable.map((commit) => (
          <tr key={commit}>
            <th scope="row">stable</th>
            <td>
              <Commit id={commit} />
            </td>
          </tr>
        ))}
        {channels.map((channel) => (
          <tr key={channel.name}>
            <th scope="row">
              {channel.name} {channel.isMerged && <span class="badge plain">Merged</span>}
              {channel.overridden.length > 0 && <span class="badge">Overridden</span>}
            </th>
            <td>
              <Served channel={channel} />
              {channel.overridden.length > 0 && <Overridden paths={channel.overridden} />}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Served({ channel }: { channel: Channel }): JSX.Element {
  const { ref, commit, isMerged, overridden } = channel;
  const branch = <code>{ref}</code>;
  if (commit) {
    return (
      <p>
        Stable, and the changes of {branch} at <Commit id={commit} />
      </p>
    );
  }
  if (isMerged) return <p>Stable, which has all of {branch}</p>;
  if (overridden.length > 0) return <p>Stable, and nothing of {branch}</p>;
  return <p>Stable, since {branch} is missing or has an error</p>;
}

function Overridden({ paths }: { paths: string[] }): JSX.Element {
  return (
    <details>
      <summary>Stable wins for {counted(paths.length, "file")} that the branch changes</summary>
      {paths.map((path) => (
        <code key={path}>{path}</code>
      ))}
    </details>
  );
}
