import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/typescript.js";

const SOURCE = join(ROOT, "src");

/** The folders in the order of the table in docs/architecture.md. */
const LAYERS = [...readFileSync(join(ROOT, "docs/architecture.md"), "utf8").matchAll(/^\| `(\w+\/\w+)\/` +\|/gm)].map(
  ([, name]) => name,
);

/** A file at the top of a group is that group's public entry, and counts as its last folder. */
function layerOf(path) {
  const [group, folder, ...rest] = path.split("/");
  return rest.length > 0 ? `${group}/${folder}` : LAYERS.findLast((layer) => layer.startsWith(`${group}/`));
}

const IMPORTS = readdirSync(SOURCE, { recursive: true })
  .filter((file) => file.endsWith(".ts") && file !== "index.ts")
  .flatMap((file) => {
    const statements = readFileSync(join(SOURCE, file), "utf8").matchAll(
      /(?:^(?:import|export)( type)?[^;"]*?from |\bimport\()"([^"]+)"/gm,
    );
    return [...statements].map(([, typeOnly, name]) => ({
      file,
      typeOnly,
      name,
      target: name.startsWith(".") && join(dirname(file), name),
    }));
  });

test("the folders are those that the docs list", () => {
  const folders = readdirSync(SOURCE, { recursive: true }).filter((path) => /^\w+\/\w+$/.test(path));
  expect(folders.sort()).toEqual(LAYERS.toSorted());
});

test("imports point up the list", () => {
  const isAllowed = ({ file, target }) => {
    if (layerOf(target) === layerOf(file)) return true;
    if (target === "index.js") return LAYERS.indexOf(layerOf(file)) > LAYERS.indexOf("framework/server");
    return LAYERS.slice(0, LAYERS.indexOf(layerOf(file))).includes(layerOf(target));
  };
  expect(IMPORTS.length).toBeGreaterThan(100);
  expect(IMPORTS.filter((each) => each.target && !isAllowed(each))).toEqual([]);
});

test("no files import each other in a circle, not even for types", () => {
  const cleared = new Set();
  const circles = [];
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (path.includes(file) || cleared.has(file)) return;
    for (const { target } of IMPORTS.filter((each) => each.file === file && each.target)) {
      visit(target.replace(/\.js$/, ".ts"), [...path, file]);
    }
    cleared.add(file);
  };
  for (const { file } of IMPORTS) visit(file, []);
  expect(circles).toEqual([]);
});

test("only Redis and the folders after server/ import Node's modules, so the rest runs on any web runtime", () => {
  const nodeImports = IMPORTS.filter(
    ({ file, name, typeOnly }) => name.startsWith("node:") && !typeOnly && !file.startsWith("framework/cluster/redis"),
  );
  expect(nodeImports.length).toBeGreaterThan(10);
  expect(nodeImports.filter(({ file }) => LAYERS.indexOf(layerOf(file)) <= LAYERS.indexOf("framework/server"))).toEqual(
    [],
  );
});
