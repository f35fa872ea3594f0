import { Lock, Package } from "lucide-preact";
import type { JSX } from "preact";
import type { Detail } from "../../../../src/apps/cli/dev/contract.js";
import { placeText } from "../../../../src/apps/cli/dev/contract.js";
import { type Item, idOf } from "../../call/item.js";
import { ComponentView } from "../../result/component-view.js";
import { CopyButton } from "../../ui/copy-button.js";
import { ItemIcon } from "../../ui/item-icon.js";
import { KIND_WORDS } from "../../ui/kinds.js";
import { ProblemList } from "../../ui/problem-list.js";
import { ruleText } from "../../ui/rule.js";
import { Source } from "../source/source.js";
import { rules } from "../state/library.js";
import { problemsAbout } from "../state/problems.js";
import { isListKind, openPlace, showPlace } from "../state/route.js";
import { useDetail } from "../state/use-detail.js";
import { Trial } from "./trial.js";

export function ItemView({ item }: { item: Item }): JSX.Element {
  const detail = useDetail(item);
  const own = detail?.source ? problemsAbout(detail.source) : [];
  return (
    <>
      <Heading item={item} detail={detail} />
      {own.length > 0 && (
        <ProblemList problems={own} file={detail?.source?.file} onOpen={(problem) => showPlace(problem, item)} />
      )}
      {detail && isListKind(item.kind) && <Trial item={item} detail={detail} />}
      {detail?.component && !openPlace.value && <ComponentView component={detail.component} />}
      {detail?.component && openPlace.value && (
        <div class="result-body alone">
          <Source place={openPlace.value} />
        </div>
      )}
    </>
  );
}

function Heading({ item, detail }: { item: Item; detail: Detail | undefined }): JSX.Element {
  const { title, name, description } = item.listing;
  const rule = rules.value.get(idOf(item));
  const heading = title ?? name;
  return (
    <header class="item-heading">
      <ItemIcon {...item} />
      <div>
        <div class="item-title">
          <h1>{heading}</h1>
          {item.key !== heading && <code>{item.key}</code>}
          {!isListKind(item.kind) && <span class="badge plain">{KIND_WORDS[item.kind].title}</span>}
          {detail?.plugin && (
            <span class="badge plain" title="Its plugin">
              <Package /> {detail.plugin}
            </span>
          )}
          {rule && (
            <span class="badge">
              <Lock /> {ruleText(rule)}
            </span>
          )}
          {detail?.source && (
            <span class="item-source">
              <code title={placeText(detail.source)}>
                <bdi>{placeText(detail.source)}</bdi>
              </code>
              <CopyButton label="Copy the path" text={placeText(detail.source)} compact />
            </span>
          )}
        </div>
        {description && <p title={description}>{description}</p>}
      </div>
    </header>
  );
}
