import { isStringList } from "./guards.js";
import type { Icon } from "./types.js";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/jpg", "image/svg+xml", "image/webp"];
const OTHER_IMAGE_FILE = /\.(gif|ico|bmp|tiff?|avif|heic)$/i;
const SIZE = /^(any|[1-9]\d*x[1-9]\d*)$/;

/** Throws for an icon that clients must refuse or cannot show. `owner` names what it belongs to. */
export function checkIcons(icons: readonly Icon[] | undefined, owner: string): void {
  if (icons === undefined) return;
  if (!Array.isArray(icons)) throw new TypeError(`${owner}: icons must be a list of { src }`);
  for (const icon of icons) {
    const fault = findIconFault(icon);
    if (fault) throw new TypeError(`${owner}: an icon's ${fault}`);
  }
}

function findIconFault(icon: Icon): string | undefined {
  const url = URL.canParse(icon?.src) ? new URL(icon.src) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "data:") return "src must be an https URL or a data URI";

  const { mimeType, sizes, theme } = icon;
  const dataType = url.protocol === "data:" ? url.pathname.split(/[;,]/, 1)[0] : undefined;
  const isOtherType = [mimeType, dataType].some((type) => type !== undefined && !IMAGE_TYPES.includes(type));
  if (isOtherType || (!mimeType && OTHER_IMAGE_FILE.test(url.pathname))) return "type must be PNG, JPEG, SVG or WebP";

  if (sizes !== undefined && !(isStringList(sizes) && sizes.every((size) => SIZE.test(size)))) {
    return 'sizes must be a list such as ["48x48"] or ["any"]';
  }
  return theme === undefined || theme === "light" || theme === "dark" ? undefined : 'theme must be "light" or "dark"';
}
