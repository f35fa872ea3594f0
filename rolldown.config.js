import { chmodSync } from "node:fs";
import { defineConfig } from "rolldown";
import { licenceNotices } from "./build/licence-notices.js";

/** Node spends longer on finding and linking a library than on running it, so those that a start needs go inside. */
const BUNDLED = [
  "@secretlint/secretlint-rule-preset-recommend",
  "commander",
  "fflate",
  "hono/request",
  "hono/utils/mime",
  "js-base64",
  "js-yaml",
  "leven",
  "liquidjs",
  "quick-lru",
];

/** These go inside too, since little of each is used, and the install has a limit. */
const SMALL_PARTS = [
  "diff",
  "minisearch/SearchableMap",
  "string-width",
  "ansi-regex",
  "get-east-asian-width",
  "strip-ansi",
];

/** Each file costs a start too. A chunk has these and all that they import, less what an earlier chunk has. */
const CHUNKS = {
  // With the helpers, or one that HTTP shares with the command would bring the command into every server.
  // The command shares the last with files, and `--help` would load them all for it.
  core: /src[\\/](?:index\.ts$|framework[\\/]support[\\/])|git[\\/]target\.ts$/,
  files: /src[\\/](?:library[\\/]load|delivery[\\/]marketplace[\\/]enable)\.ts$/,
  command: /src[\\/]apps[\\/]cli[\\/](?:run|commands[\\/]serve)\.ts$/,
};

/** Commander is CommonJS, and the bundle has no `require`. An import of `node:process` would run all of its getters. */
const commanderWithoutRequire = {
  name: "commander-without-require",
  transform: {
    filter: { id: /node_modules[\\/]commander[\\/]/ },
    handler: (code) => code.replaceAll("require('node:", "globalThis.process.getBuiltinModule('node:"),
  },
};

export default defineConfig({
  input: {
    cli: "src/apps/cli/main.ts",
    index: "src/index.ts",
    testing: "src/framework/testing/index.ts",
    files: "src/delivery/files.ts",
    "import-hooks": "src/apps/cli/dev/module/import-hooks.ts",
    "dev-process": "src/apps/cli/dev/module/main.ts",
    keys: "src/framework/storage/keys.ts",
    usage: "src/operations/usage/index.ts",
    metrics: "src/operations/metrics/index.ts",
    redis: "src/framework/cluster/redis.ts",
  },
  external: (id, _, isResolved) => !isResolved && /^[\w@]/.test(id) && ![...BUNDLED, ...SMALL_PARTS].includes(id),
  platform: "neutral",
  resolve: { mainFields: ["module", "main"] },
  plugins: [
    commanderWithoutRequire,
    licenceNotices("THIRD-PARTY-NOTICES.txt"),
    // npm marks the command executable only when it links it, and each build makes the file anew.
    { name: "executable", writeBundle: () => chmodSync("dist/cli.js", 0o755) },
  ],
  output: {
    dir: "dist",
    chunkFileNames: "chunks/[name]-[hash].js",
    codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
    cleanDir: true,
    comments: false,
    // With one other character in it, V8 holds all of a chunk's text at two bytes a character.
    charset: "ascii",
  },
});
