import { KeyRound } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PersonalKey } from "../../../../src/apps/catalogue/sign-in/contract.js";
import { Blank } from "../../ui/blank.js";
import { counted } from "../../ui/counted.js";
import { KeyTable } from "../connect/key-table.js";
import { Pending } from "../shell/pending.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { Paged, PersonSearch } from "./rows.js";

/** Everybody's personal keys. */
export function Keys(): JSX.Element {
  const { body: keys, error } = useCatalogue<PersonalKey[]>("keys", { all: "true" });
  const [query, setQuery] = useState("");
  if (!keys) return <Pending error={error} />;
  const found = keys.filter(({ owner }) => Object.values(owner).join("\n").toLowerCase().includes(query.toLowerCase()));
  const owners = new Set(keys.map(({ owner }) => owner.userId));
  return (
    <div class="page admin">
      <header>
        <div>
          <h1>Keys</h1>
          <p>
            {counted(keys.length, "personal key")} of {counted(owners.size, "person", "people")}
          </p>
        </div>
        <PersonSearch query={query} onQuery={setQuery} />
      </header>
      {found.length > 0 ? (
        <Paged rows={found}>{(shown) => <KeyTable keys={shown} showsOwners />}</Paged>
      ) : (
        <Blank icon={KeyRound} title={query ? "Nobody matches" : "Nobody has made a key yet"} />
      )}
    </div>
  );
}
