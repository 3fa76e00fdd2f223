import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { veto } from "../testing/run.ts";

const DIFF = `diff --git a/f "b/g\\033\\n"
rename from f
rename to "g\\033\\n"
diff --git a/image b/image
new file mode 100644
Binary files /dev/null and b/image differ
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-x
`;

test("--json lists each file with both names and its counts", async () => {
  const { code, out } = await veto(["diff", "-", "--json"], { stdin: DIFF });
  expect(code).toBe(0);
  expect(JSON.parse(out).files).toEqual([
    { path: "g\x1b\n", old_path: "f", status: "renamed", binary: false, added: 0, removed: 0 },
    { path: "image", old_path: null, status: "added", binary: true, added: 0, removed: 0 },
    { path: "gone", old_path: "gone", status: "deleted", binary: false, added: 0, removed: 1 },
  ]);
});

test("a person sees one row for each file, whatever its name holds", async () => {
  const cwd = scratchFolder();
  writeFiles(cwd, { "change.patch": DIFF });
  expect((await veto(["diff", "change.patch"], { cwd })).out.split("\n")).toEqual([
    "renamed   +0 -0         f → g\\u001b\\n",
    "added     binary        image",
    "deleted   +0 -1         gone",
    "",
  ]);
});

test("a refusal exits 1 with a code and a line", async () => {
  const stdin = `${DIFF}+y\n`;
  const json = await veto(["diff", "-", "--json"], { stdin });
  expect([json.code, JSON.parse(json.out)]).toMatchObject([1, { error: { code: "patch_malformed", line: 11 } }]);
  expect(await veto(["diff", "-"], { stdin })).toMatchObject({ code: 1, out: expect.stringContaining("line 11") });
});

test("a file that cannot be read is bad usage", async () => {
  expect(await veto(["diff", "absent"], { cwd: scratchFolder() })).toMatchObject({ code: 2, out: "" });
});
