import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { isDiskFull } from "@veto/workspace";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { createChange } from "./testing/fixture.ts";
import { bundleReviewScript } from "./testing/script.ts";

const MB = 2 ** 20;
const WRITES = "test ! -e writes || head -c 60000000 /dev/zero > big";

/** Reviews in a mount namespace of its own, where the data folder is a real file system of 24 MB. */
async function reviewOnSmallDisk(task) {
  const asUser = "unshare --map-user=1000 --map-group=1000";
  const script = `mount -t tmpfs -o size=24m none "$2" && exec ${asUser} "$0" "$@"`;
  const review = [process.execPath, await bundleReviewScript(), scratchFolder(), JSON.stringify(task)];
  const { stdout } = await promisify(execFile)("unshare", ["-Urm", "sh", "-c", script, ...review]);
  return JSON.parse(stdout);
}

test("a small disk is enough for a small change", async () => {
  expect(await reviewOnSmallDisk(createChange().task)).toMatchObject({ outcome: "passed" });
});

test.each([
  ["the fetch", () => createChange({ noise: randomBytes(26 * MB) }).task],
  ["the checkout", () => createChange({ large: Buffer.alloc(30 * MB, "x") }).task],
  ["bootstrap", () => ({ ...createChange({ writes: "" }).task, commands: { bootstrap: WRITES } })],
  ["the tests", () => ({ ...createChange({ writes: "" }).task, commands: { test: WRITES } })],
])("a disk that fills up during %s blames no change", async (_, task) => {
  expect(await reviewOnSmallDisk(task())).toMatchObject({
    outcome: "inconclusive",
    reasons: [{ owner: "environment", message: expect.stringContaining("full") }],
  });
});

test("a spent quota counts as a full disk", () => {
  expect(isDiskFull(scratchFolder(), Object.assign(new Error("quota"), { code: "EDQUOT" }))).toBe(true);
});
