// Bundles the browser's code into dist/page/.
import { build } from "esbuild";

const source = "packages/page/src/browser";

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
  target: ["chrome120", "firefox120", "safari17"],
  logLevel: "warning",
});
