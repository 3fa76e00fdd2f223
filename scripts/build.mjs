// Bundles the command, the client and the page into dist/.
import { chmodSync, cpSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { copyGrammars } from "./build/grammars.mjs";
import { writeLicences } from "./build/licences.mjs";
import { skipIndexes } from "./build/skip-indexes.mjs";
import { writeTypes } from "./build/types.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const forNode = {
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [skipIndexes],
  // CommonJS packages read it too, as write-file-atomic does for each write.
  define: { __filename: "import.meta.filename" },
  logLevel: "warning",
};
// The CommonJS packages in a bundle call require for Node's own modules.
const withRequire =
  'import { createRequire as vetoCreateRequire } from "node:module";\nconst require = vetoCreateRequire(import.meta.url);';

await Promise.all([
  // Split, so that each command loads only its own code.
  build({
    ...forNode,
    entryPoints: { veto: "packages/cli/src/veto.ts" },
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    banner: { js: `#!/usr/bin/env node\n${withRequire}` },
  }),
  // The client's types name zod's, so zod is installed with it in any case.
  build({
    ...forNode,
    entryPoints: { client: "packages/client/src/index.ts" },
    external: ["zod"],
    banner: { js: withRequire },
  }),
  import("../packages/page/build.mjs"),
  writeTypes("packages/client/src/index.ts", "dist/types"),
]);
chmodSync("dist/veto.js", 0o755);
copyGrammars("dist/chunks");
// The code that compares old and new inside the sandbox is read as files.
cpSync("packages/behaviour/src/guest", "dist/chunks/guest", { recursive: true });
writeLicences("dist/THIRD-PARTY-LICENSES.txt");
