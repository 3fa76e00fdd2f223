// Bundles the command, the client and the page into dist/.
import { existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: { veto: "packages/cli/src/veto.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
  banner: {
    js: '#!/usr/bin/env node\nimport { createRequire as vetoCreateRequire } from "node:module";\nconst require = vetoCreateRequire(import.meta.url);',
  },
});

if (existsSync("packages/page/build.mjs")) await import("../packages/page/build.mjs");
