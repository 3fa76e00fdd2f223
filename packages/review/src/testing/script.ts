import { join } from "node:path";
import { build } from "esbuild";
import { scratchFolder } from "../../../../test/support/scratch.ts";

/** Bundles review-once.ts, for tests that need a worker in a process of its own. */
export async function bundleReviewScript() {
  const outfile = join(scratchFolder(), "review-once.mjs");
  const banner = {
    js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
  };
  const entryPoints = [new URL("review-once.ts", import.meta.url).pathname];
  await build({ entryPoints, outfile, banner, bundle: true, platform: "node", format: "esm" });
  return outfile;
}
