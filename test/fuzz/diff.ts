import assert from "node:assert/strict";
import { parseDiff } from "@veto/diff";

const HUNK = "@@ -1,2 +1,2 @@ f()\n same\n-a\n+b\n\\ No newline at end of file\n";
const EDIT = `diff --git a/f b/f\nindex 1111111..2222222 100644\n--- a/f\n+++ b/f\n${HUNK}`;
const MAIL = `From ${"1".repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Edit\n\n---\n f | 2 +-\n\n`;

export const seeds = () => [
  EDIT,
  `\ufeff${EDIT.replaceAll("\n", "\r\n")}`,
  `${MAIL}${EDIT}-- \n2.39.5\n\n${MAIL}${EDIT}`,
  `--- old/f\t2026-01-01 00:00:00 +0000\n+++ new/f\t2026-01-02 00:00:00 +0000\n${HUNK}`,
  'diff --git "a/\\303\\251 x" b/g\nold mode 100644\nnew mode 100755\nsimilarity index 100%\nrename from "\\303\\251 x"\nrename to g\n',
  "diff --git a/f b/g\nsimilarity index 100%\ncopy from f\ncopy to g\n",
  "diff --git a/f b/f\ndeleted file mode 100644\n--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\ndiff --git a/f b/f\nnew file mode 120000\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+g\n",
  `diff --git a/f b/f\nnew file mode 100644\nindex ${"0".repeat(40)}..${"f".repeat(40)}\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\nliteral 0\nHcmV?d00001\n\n`,
  "diff --git a/f b/f\nindex 1111111..2222222 100644\nBinary files a/f and b/f differ\n",
];

const outlineOf = (files) => files.map(({ path, added, removed }) => [path, added, removed]);

/** A diff is refused at a line that exists, or stays inside the tree and means what its clean patches mean. */
export function fuzz(bytes) {
  const diff = parseDiff(bytes);
  if ("error" in diff) {
    assert.ok(diff.error.line >= 1 && diff.error.line <= bytes.toString("latin1").split("\n").length);
    return;
  }
  for (const { path, oldPath } of diff.files)
    assert.doesNotMatch(`/${path}//${oldPath ?? "f"}/`, /^\/\/|\/\.(\.|git)\/|\0/i);
  for (const side of ["added", "removed"]) {
    assert.ok([...diff.lines(side)].length <= bytes.length);
  }
  const again = diff.cleanPatches().map((patch) => parseDiff(patch.bytes));
  assert.deepEqual(
    again.flatMap((clean) => clean.error ?? outlineOf(clean.files)),
    outlineOf(diff.files),
  );
}
