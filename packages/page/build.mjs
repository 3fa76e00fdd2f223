// Bundles the browser's code into dist/page/.
import { build } from "esbuild";

const source = "packages/page/src/browser";

// The schemas share their files with functions that need Node. The page calls none of those, so their imports can go.
const dropNodeImports = {
  name: "drop-node-imports",
  setup: (bundler) => bundler.onResolve({ filter: /^node:|^yaml$/ }, () => ({ external: true, sideEffects: false })),
};

// zod's translations would be half of the bundle.
const dropTranslations = {
  name: "drop-translations",
  setup: (bundler) => bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({ contents: "export {};" })),
};

await build({
  entryPoints: [
    { in: `${source}/main.tsx`, out: "app" },
    { in: `${source}/styles/main.css`, out: "app" },
    { in: `${source}/index.html`, out: "index" },
    { in: `${source}/icon.svg`, out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/page",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox124", "safari17.5"],
  // The diff view is written for React, whose interface Preact has too.
  alias: { react: "preact/compat" },
  plugins: [dropNodeImports, dropTranslations],
  logLevel: "warning",
});
