import { FolderGit2, Link2, Lock, Package, SearchX, UserRound } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Card, CardDetail, CardKind } from "../../../../src/apps/catalogue/contract.js";
import { ComponentView } from "../../result/component-view.js";
import { Blank } from "../../ui/blank.js";
import { CopyButton } from "../../ui/copy-button.js";
import { ItemIcon } from "../../ui/item-icon.js";
import { KIND_WORDS } from "../../ui/kinds.js";
import { Tabs } from "../../ui/tabs.js";
import { Refusal } from "../../ui/use-json.js";
import { Link } from "../shell/link.js";
import { Pending } from "../shell/pending.js";
import { VALUES_OF } from "../state/facets.js";
import { isCallable } from "../state/library.js";
import { adjust, type Filter, pageOf, parameter, queryFor } from "../state/route.js";
import { useCatalogue } from "../state/use-catalogue.js";
import { DownloadZip } from "./download.js";
import { Files } from "./files.js";
import { HistoryView } from "./history.js";
import { InHost } from "./in-host.js";
import { Preview } from "./preview.js";

export function CardPage({ card }: { card: Card }): JSX.Element {
  const { body: detail, error } = useCatalogue<CardDetail>("card", queryFor(card));
  const tabs = [
    ...(isCallable(card.kind) ? [] : [{ id: "about", content: "About" }]),
    ...(isCallable(card.kind) && !card.isModelOnly ? [{ id: "try", content: "Try it" }] : []),
    ...(card.isCode
      ? []
      : [
          { id: "files", content: "Files" },
          { id: "history", content: "History" },
        ]),
    { id: "use", content: "Use in your host" },
  ];
  const tab = (tabs.find(({ id }) => id === parameter("tab")) ?? tabs[0])?.id ?? "";
  return (
    <>
      <Heading card={card} />
      <div class="page-tabs">
        <Tabs label="Page" tabs={tabs} current={tab} onPick={(id) => adjust({ tab: id, file: "" })} />
      </div>
      {!detail && <Pending error={error} />}
      {detail?.component && tab === "about" && <ComponentView component={detail.component} />}
      {detail && tab === "try" && <Preview card={card} detail={detail} />}
      {detail && tab === "files" && <Files card={card} files={detail.files} />}
      {detail && tab === "history" && <HistoryView card={card} />}
      {detail && tab === "use" && <InHost card={card} />}
    </>
  );
}

function Heading({ card }: { card: Card }): JSX.Element {
  const { title, name, description } = card.listing;
  const link = new URL(`?${new URLSearchParams(pageOf(card) as Record<string, string>)}`, location.href).href;
  const chips = (filter: Filter, icon?: JSX.Element): JSX.Element[] =>
    VALUES_OF[filter](card).map((value) => (
      <Link
        key={value}
        class="chip"
        to={new URLSearchParams({ [filter]: value })}
        aria-label={`All with the ${filter} ${value}`}
      >
        {icon} {value}
      </Link>
    ));
  return (
    <header class="item-heading card-heading">
      <ItemIcon kind={card.kind} listing={card.listing} />
      <div>
        <div class="item-title">
          <h1>{title ?? name}</h1>
          {title && title !== name && <code>{name}</code>}
          {card.kind !== "prompt" && <span class="badge plain">{KIND_WORDS[card.kind].title}</span>}
          {card.isRestricted && (
            <span class="badge" title="Not everybody can see this, so a link to it may not work for others">
              <Lock /> Restricted
            </span>
          )}
        </div>
        {description && <p>{description}</p>}
        <div class="chips">
          {chips("source", <FolderGit2 />)}
          {chips("plugin", <Package />)}
          {chips("owner", <UserRound />)}
          {chips("tag", <span class="muted">#</span>)}
        </div>
      </div>
      <span class="actions">
        {card.kind === "skill" && <DownloadZip name={name} />}
        <CopyButton label="Copy a link to this page" caption="Copy link" icon={Link2} text={link} />
      </span>
    </header>
  );
}

/** For a name that is not in the list. It may be an alias, or a longer name, of one that is. */
export function Unlisted({ kind, name }: { kind: CardKind; name: string }): JSX.Element | null {
  const { body, error } = useCatalogue<CardDetail>("card", { kind, name });
  const isRenamed = body !== undefined && body.name !== name;
  useEffect(() => void (isRenamed && adjust({ [kind]: body.name })), [isRenamed]);
  if (isRenamed) return null;
  const isUnknown = error instanceof Refusal && error.status === 404;
  if (!body && !isUnknown) return <Pending error={error} />;
  return (
    <Blank icon={SearchX} title="Nothing is here">
      There is no <code>{name}</code> for you. It may have been removed, or be meant for other people.
    </Blank>
  );
}
