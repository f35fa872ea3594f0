import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { idOf } from "../../call/item.js";
import { ItemView } from "../item/item-view.js";
import { Source } from "../source/source.js";
import { connected } from "../state/connection.js";
import { library } from "../state/library.js";
import { KINDS, openPlace, selection } from "../state/route.js";
import { Absent } from "./absent.js";
import { Banners } from "./banners.js";
import { Overview } from "./overview.js";
import { Sidebar } from "./sidebar.js";
import { TopBar } from "./top-bar.js";

const openItem = computed(() => {
  const selected = selection.value;
  return selected && library.value?.items[selected.kind].find(({ key }) => key === selected.key);
});

export function App(): JSX.Element {
  const empty = KINDS.every((kind) => library.value?.items[kind].length === 0);
  return (
    <div class="app" data-open={Boolean(selection.value ?? openPlace.value) || empty} data-connected={connected.value}>
      <TopBar />
      <Banners />
      <div class="panes">
        <Sidebar />
        <main tabIndex={-1}>
          <Main />
        </main>
      </div>
    </div>
  );
}

function Main(): JSX.Element | null {
  if (openItem.value) return <ItemView key={idOf(openItem.value)} item={openItem.value} />;
  if (openPlace.value) {
    return (
      <div class="result-body alone">
        <Source place={openPlace.value} />
      </div>
    );
  }
  if (!selection.value) return <Overview />;
  return library.value ? <Absent selected={selection.value} /> : null;
}
