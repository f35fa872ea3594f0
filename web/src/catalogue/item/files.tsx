import { FileText } from "lucide-preact";
import type { JSX } from "preact";
import type { Card, CardDetail } from "../../../../src/apps/catalogue/contract.js";
import type { ResourceContents } from "../../../../src/framework/protocol/types.js";
import { Binary, Text } from "../../result/message-list.js";
import { CopyButton } from "../../ui/copy-button.js";
import { Pending } from "../shell/pending.js";
import { adjust, parameter, queryFor } from "../state/route.js";
import { useCatalogue } from "../state/use-catalogue.js";

export function Files({ card, files }: { card: Card; files: CardDetail["files"] }): JSX.Element {
  const current = (files.find(({ path }) => path === parameter("file")) ?? files[0])?.path ?? "";
  return (
    <div class="workbench">
      {files.length > 1 && (
        <nav class="arguments file-list" aria-label="Files">
          {files.map(({ path, size }) => (
            <button key={path} type="button" aria-current={path === current} onClick={() => adjust({ file: path })}>
              <FileText />
              <code>{path}</code>
              <small>{size < 1000 ? `${size} B` : `${Math.round(size / 1000).toLocaleString("en")} kB`}</small>
            </button>
          ))}
        </nav>
      )}
      <div class="result-body alone">
        <File key={current} card={card} path={current} />
      </div>
    </div>
  );
}

function File({ card, path }: { card: Card; path: string }): JSX.Element {
  const { body, error } = useCatalogue<ResourceContents>("file", { ...queryFor(card), path });
  if (!body) return <Pending error={error} />;
  return (
    <article class="card" aria-label="File">
      <header>
        <code>{path}</code>
        {"text" in body && <CopyButton label="Copy this file" text={body.text} compact />}
      </header>
      {"text" in body ? (
        <Text text={body.text} asMarkdown={false} />
      ) : (
        <Binary base64={body.blob} mimeType={body.mimeType} name={path} />
      )}
    </article>
  );
}
