import { Lock } from "lucide-preact";
import type { JSX } from "preact";
import type { Detail } from "../../../../src/apps/cli/dev/contract.js";
import { placeText } from "../../../../src/apps/cli/dev/contract.js";
import { type Item, idOf } from "../../call/item.js";
import { CopyButton } from "../../ui/copy-button.js";
import { ItemIcon } from "../../ui/item-icon.js";
import { ProblemList } from "../../ui/problem-list.js";
import { ruleText } from "../../ui/rule.js";
import { rules } from "../state/library.js";
import { problemsAbout } from "../state/problems.js";
import { showPlace } from "../state/route.js";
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
      {detail && <Trial item={item} detail={detail} />}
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
