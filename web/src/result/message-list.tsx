import { FileText, Link } from "lucide-preact";
import type { JSX } from "preact";
import { sizeText } from "../../../src/framework/content/transcript.js";
import type { ContentBlock, ResourceContents } from "../../../src/framework/protocol/types.js";
import type { Message } from "../mcp/types.js";
import { CopyButton } from "../ui/copy-button.js";
import { Markdown } from "./markdown.js";
import { MarkedText } from "./marked-text.js";
import { prettyJson, textOf } from "./messages.js";

interface MessageListProps {
  messages: Message[];
  asMarkdown?: boolean;
  /** What no longer matches the form cannot be copied. */
  isOutdated?: boolean;
  insteadOfCopy?: () => void;
}

export function MessageList(props: MessageListProps): JSX.Element {
  const { messages, asMarkdown = false, isOutdated, insteadOfCopy } = props;
  return (
    <div class="messages">
      {messages.map(({ role, content }, index) => {
        const text = textOf(content);
        return (
          <article key={index} class="card message" data-role={role}>
            {role && (
              <header>
                <span class="role">{role}</span>
                {text && (
                  <CopyButton label="Copy this message" text={isOutdated ? "" : text} instead={insteadOfCopy} compact />
                )}
              </header>
            )}
            <Block content={content} asMarkdown={asMarkdown} />
          </article>
        );
      })}
    </div>
  );
}

function Block({ content, asMarkdown }: { content: ContentBlock; asMarkdown: boolean }): JSX.Element {
  switch (content.type) {
    case "text":
      return <Text text={content.text} asMarkdown={asMarkdown} />;
    case "image":
    case "audio":
      return <Binary base64={content.data} mimeType={content.mimeType} />;
    case "resource":
      return <Resource resource={content.resource} asMarkdown={asMarkdown} />;
    case "resource_link":
      return (
        <div class="attachment">
          <div class="attachment-head">
            <Link />
            <code>{content.uri}</code>
            <small>{content.mimeType}</small>
          </div>
          <p>{[content.title ?? content.name, content.description].filter(Boolean).join(": ")}</p>
        </div>
      );
    default:
      return <Text text={prettyJson(content)} asMarkdown={false} />;
  }
}

export function Text({ text, asMarkdown }: { text: string; asMarkdown: boolean }): JSX.Element {
  if (asMarkdown) return <Markdown text={text} />;
  return (
    <pre class="exact">
      <MarkedText text={text} />
    </pre>
  );
}

function Resource({ resource, asMarkdown }: { resource: ResourceContents; asMarkdown: boolean }): JSX.Element {
  const { uri, mimeType } = resource;
  return (
    <div class="attachment">
      <div class="attachment-head">
        <FileText />
        <code>{uri}</code>
        <small>{mimeType}</small>
      </div>
      {"blob" in resource ? (
        <Binary base64={resource.blob} mimeType={mimeType} />
      ) : (
        <Text text={resource.text} asMarkdown={asMarkdown && mimeType === "text/markdown"} />
      )}
    </div>
  );
}

interface BinaryProps {
  base64: string;
  mimeType?: string;
  /** What a download is called. */
  name?: string;
}

export function Binary({ base64, mimeType = "", name = "resource" }: BinaryProps): JSX.Element {
  const medium = /^(image|audio)\/[\w.+-]+/.exec(mimeType);
  const source = `data:${medium?.[0] ?? "application/octet-stream"};base64,${base64}`;
  return (
    <figure>
      {medium?.[1] === "image" && <img src={source} alt={`Attached ${mimeType}`} />}
      {/* biome-ignore lint/a11y/useMediaCaption: the protocol carries no captions */}
      {medium?.[1] === "audio" && <audio src={source} controls />}
      <figcaption>
        {mimeType || "Binary data"} · {sizeText(base64)}
        {!medium && (
          <a href={source} download={name.split("/").at(-1)}>
            Download
          </a>
        )}
      </figcaption>
    </figure>
  );
}
