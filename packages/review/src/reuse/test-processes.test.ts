import { createHash } from "node:crypto";
import { SANDBOX_TREE } from "@veto/sandbox";
import { expect, test } from "vitest";
import { findVitestWorkers, sourcesOf } from "./test-processes.ts";

const ENV = "node_modules/vite/dist/client/env.mjs";

/** A worker that is handed modules with these ids, by a vitest that has started in the root. */
function workerWith(ids) {
  const copies = ids.map((id) => `/tmp/vitest/ssr/${createHash("sha1").update(id).digest("hex")}`);
  const touching = (paths, wrote) => paths.map((path) => [path, { use: "opened", wrote }]);
  const sources = ["a/vitest.config.js", "a/x.test.js", "a/index.js", "b/package.json", "b/index.js", "lib/util.js"];
  const touched = new Map([...touching([...sources, ENV], false), ...touching(copies, true)]);
  const parent = { folder: SANDBOX_TREE, touched };
  const [worker] = findVitestWorkers([{ parent, touched: new Map(touching(copies, false)) }], new Set(["a/x.test.js"]));
  return { sources: sourcesOf(worker), isOpaque: worker.isOpaque };
}

test.each([
  [`${SANDBOX_TREE}/lib/util.js`, ["lib/util.js"]],
  [`/@fs${SANDBOX_TREE}/lib/util.js`, ["lib/util.js"]],
  ["/lib/util.js?raw", ["lib/util.js"]],
  ["/index.js", ["a/index.js", "b/index.js"]],
  ["/@vite/env", [ENV]],
  ["\0virtual", []],
])("the module that vitest calls %j may come from %j", (id, files) => {
  expect(workerWith(["/x.test.js", id])).toEqual({ sources: ["a/x.test.js", ...files], isOpaque: files.length === 0 });
});
