import { describe, expect, test } from "vitest";
import { MAX_DIFF_BYTES, parseDiff } from "./index.ts";
import { countsOf, HUNK, header, MAIL, read } from "./testing/diffs.ts";

const EDIT = header() + HUNK;
const GIT = "diff --git a/f b/f\n";
const NO_NEWLINE = "\\ No newline at end of file\n";
const created = (name, mode) =>
  `diff --git a/${name} b/${name}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+x\n`;
const errorOf = (input) => parseDiff(Buffer.from(input)).error;

describe("a malformed diff is refused at the line that is wrong", () => {
  test.each([
    ["an added line with no hunk", `${header()}+x\n`, 5, "expected a hunk header"],
    ["a header and nothing else", header(), 4, "the end of the diff"],
    ["a surplus added line", `${EDIT}+x\n`, 8, "an added line outside a hunk"],
    ["a surplus removed line", `${EDIT}-x\n`, 8, "a removed line outside a hunk"],
    ["a surplus line of context", `${EDIT} x\n`, 8, "no header and no hunk"],
    ["a signature outside a mail", `${EDIT}-- \n2.39\n`, 8, "a removed line"],
    ["an added line after a mail's signature", `${MAIL}${EDIT}-- \n2.39\n+x\n`, 13, "an added line"],
    ["an added line before the diff", `+x\n${EDIT}`, 1, "an added line"],
    ["metadata that has lost its header", `old mode 100644\nnew mode 100755\n${EDIT}`, 1, "no header"],
    ["a gap before a hunk", `${EDIT}\n@@ -5 +5 @@\n-a\n+b\n`, 9, "gap"],
    ["a short hunk", `${header()}@@ -1,2 +1,3 @@\n a\n+b\n${EDIT}`, 8, "1 old and 1 new lines short"],
    ["too many old lines", `${header()}@@ -1 +1 @@\n-a\n-a\n+b\n`, 7, "more old lines"],
    ["too many new lines", `${header()}@@ -1 +1 @@\n+a\n+a\n-b\n`, 7, "more new lines"],
    ["a count that would take for ever", `${header()}@@ -1,999999999 +1 @@\n-a\n`, 6, "short"],
    ["overlapping hunks", `${EDIT}${HUNK}`, 8, "overlaps"],
    ["a hunk of context alone", `${header()}@@ -1 +1 @@\n a\n`, 5, "changes nothing"],
    ["a hunk that could go in two places", `${header()}@@ -3,0 +9 @@\n+a\n`, 5, "different places"],
    ["line 0", `${header()}@@ -0 +1 @@\n-a\n+b\n`, 5, "line 0"],
    ["a missing newline in mid-file", `${header()}@@ -1 +1,2 @@\n-a\n+b\n${NO_NEWLINE}+c\n`, 8, "backslash"],
    ["a stray backslash", `${EDIT}\\x\n`, 8, "backslash"],
    [
      "a marker that is long enough only with its carriage return",
      `${EDIT}\\ No newli\n`.replaceAll("\n", "\r\n"),
      8,
      "backslash",
    ],
    ["a hunk after the file's end", `${EDIT}${NO_NEWLINE}@@ -5 +5 @@\n-a\n+b\n`, 9, "end of the file"],
    ["--- with no +++", `${GIT}--- a/f\n${HUNK}`, 3, "+++"],
    ["another name after +++", `${GIT}--- a/f\n+++ b/g\n${HUNK}`, 3, '"b/g"'],
    ["/dev/null with no new file mode", `${GIT}--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n`, 2, "/dev/null"],
    ["two names with no rename", `diff --git a/f b/g\n--- a/f\n+++ b/g\n${HUNK}`, 1, "one file twice"],
    ["a rename of other files", "diff --git a/f b/g\nrename from f\nrename to h\n", 1, "disagrees"],
    ["a rename to itself", `${GIT}rename from f\nrename to f\n`, 1, "itself"],
    ["half a rename", `${GIT}rename from f\n`, 1, '"rename to"'],
    ["a file both new and deleted", `${GIT}new file mode 100644\ndeleted file mode 100644\n`, 1, "both"],
    ["a repeated mode", `${GIT}new file mode 100644\nnew file mode 120000\n`, 3, "second"],
    ["a mode that git does not store", `${GIT}new file mode 104755\n`, 2, "not a valid"],
    ["a mode in two places", `${GIT}new file mode 100644\nindex 0000..e69d 120000\n`, 1, "both"],
    ["a mode that makes a link", `${GIT}old mode 100644\nnew mode 120000\n`, 1, "cannot turn"],
    ["an edit whose hunks were cut off", `${GIT}index 1111..2222 100644\n${EDIT}`, 3, "expected ---"],
    ["a new file whose hunk was cut off", `${GIT}new file mode 100644\nindex 0000..2222\n`, 3, "expected ---"],
    ["a new file with old lines", `${GIT}new file mode 100644\n--- /dev/null\n+++ b/f\n${HUNK}`, 1, "old lines"],
    ["a deleted file with new lines", `--- a/f\n+++ /dev/null\n${HUNK}`, 1, "new lines"],
    ["one path twice", EDIT + EDIT, 8, "changed twice"],
    ["mixed prefixes", `${EDIT}--- g\n+++ g\n${HUNK}`, 8, "ambiguous"],
    ["plain headers that disagree", `--- a/README.md\n+++ b/SECURITY.md\n${HUNK}`, 1, "two files"],
    ["no file on either side", `--- /dev/null\n+++ /dev/null\n${HUNK}`, 1, "neither"],
    ["a binary note with three names", "Binary files a and b and c differ\n", 1, "apart"],
    ["damaged binary data", `${GIT}GIT binary patch\nliteral 2\nJcmZQz1ON\n\n`, 4, "damaged"],
    ["binary data with no size", `${GIT}GIT binary patch\nJcmZQz1ONa700IC2\n\n`, 3, "literal"],
    ["a bad escape", 'diff --git "a/\\q" "b/\\q"\nnew file mode 100644\n', 1, "escape"],
    ["a file behind a new link", created("l/x", 100644) + created("l.x", 100644) + created("l", 120000), 1, "link"],
    ["lines padded with spaces", EDIT.replaceAll("\n", "  \n"), 1, "ends in a space"],
    ["lines that end in CR alone", EDIT.replaceAll("\n", "\r"), 1, "LF or CRLF"],
    ["a binary note with no index line", `${GIT}Binary files a/f and b/f differ\n`, 1, "index line"],
    ["a binary note with no header", `${EDIT}Binary files a/g and b/g differ\n`, 8, "no header"],
    ["prose", "I fixed it.\n", 1, "no line starts"],
    ["UTF-16", Buffer.from(`\ufeff${EDIT}`, "utf16le"), 1, "UTF-16"],
  ])("%s", (_, input, line, says) => {
    expect(errorOf(input)).toEqual({ code: "patch_malformed", line, message: expect.stringContaining(says) });
  });
});

test.each([
  ...["../f", "x/../../f", "x\\..\\f", "/etc/passwd", "C:\\f", "x//f", "x/./f", "f\0", "x".repeat(5000)],
  ...[".git/config", "x/.GIT/hooks", ".git", "git~1/x", ".git. /x", ".git:$DATA/x", ".git\\x", ".g\u200cit/x"],
])("the path %j is refused in every kind of header", (name) => {
  const renamed = `diff --git f ${name}\nrename from f\nrename to ${name}\n`;
  for (const text of [
    `diff --git ${name} ${name}\nnew file mode 100644\n`,
    renamed,
    `--- ${name}\n+++ ${name}\n${HUNK}`,
  ]) {
    expect(errorOf(text)).toMatchObject({ code: "patch_malformed", message: expect.stringContaining("the path") });
  }
});

test("a path is checked once its escapes are undone, and before its prefix is dropped", () => {
  expect(errorOf('diff --git "a/\\056git/x" "b/\\056git/x"\nnew file mode 100644\n').message).toContain(".git");
  expect(errorOf(`--- .git/config\n+++ b/config\n${HUNK}`).message).toContain(".git");
});

test.each([".gitignore", ".github/ci.yml", "x.git/y", "a..b", "..x"])("the path %j is an ordinary one", (name) => {
  expect(read(header(name) + HUNK).files[0].path).toBe(name);
});

test.each([
  ["diff --cc f\nindex 1,2..3\n", "combined"],
  [`${MAIL}Content-Transfer-Encoding: quoted-printable\n\n${EDIT}`, "encoded"],
  [`\x1b[1m${EDIT}`, "--no-color"],
  ["*** f\n--- g\n***************\n", "unified"],
  [`Submodule lib 1111111..2222222:\n  > Fix\n${EDIT}`, "--submodule=short"],
])("a form that Veto does not read is named: %j", (input, says) => {
  expect(errorOf(input)).toMatchObject({ code: "patch_unsupported", message: expect.stringContaining(says) });
});

test.each(["", "\n \r\n", "\ufeff\n"])("%j is an empty diff", (input) => {
  expect(errorOf(input).code).toBe("patch_empty");
});

test("a diff over the limit is refused unread", () => {
  expect(parseDiff(new Uint8Array(MAX_DIFF_BYTES + 1)).error.code).toBe("patch_too_large");
});

describe("a diff gives the same files, lines and clean patch when it is saved", () => {
  const clean = `${header("my file")}@@ -1,3 +1,3 @@\n-a\n+b\n \n c\n${created("g", 100644)}`;
  test.each([
    ["with CRLF", clean.replaceAll("\n", "\r\n")],
    ["with a BOM", `\ufeff${clean}`],
    ["with blank lines around it", `\n\n${clean}\n \n`],
    ["with no final newline", clean.trimEnd()],
    ["in a Markdown fence", `Here it is:\n\`\`\`diff\n${clean}\`\`\`\n`],
    ["as a mail whose message has bullets", `${MAIL}- one\n+ two\n---\n f | 2 +-\n\n${clean}-- \n2.39.5\n\n`],
    ["by a mail reader", `From: A <a@veto.invalid>\n\n- one\n${clean}\nbase-commit: 1234\n--\n2.39.5\n`],
  ])("%s", (_, saved) => {
    const diff = read(saved);
    expect(diff.files).toEqual(read(clean).files);
    expect([...diff.lines("added")]).toEqual(["b", "x"]);
    expect(diff.cleanPatches()).toEqual(read(clean).cleanPatches());
  });

  test.each(["\n", "\r\n"])("with trailing spaces stripped, and lines that end in %j", (ending) => {
    expect(countsOf(read(clean.replaceAll(/ *\n/g, ending)))).toEqual(["my file +1 -1", "g +1 -0"]);
  });
});

test.each([
  ["old/src/f\t2026-01-01 10:00:00 +0000", "new/src/f\t2026-01-02 10:00:00 +0000", "src/f", []],
  ["a/f   2026-01-01 10:00:00.000 +0000", "b/f   2026-01-02 10:00:00.000 +0000", "f", []],
  ["./f", "./f", "f", []],
  ["f", "f.new", "f", ["f.new"]],
  ["a/f.orig", "b/f", "f", ["f.orig"]],
  ["old.txt", "new.txt", "new.txt", ["old.txt"]],
  ['"a/caf\\303\\251"', '"b/caf\\303\\251"', "café", []],
  ["x/.github/ci.yml", "x/.github/ci.yml", "x/.github/ci.yml", [".github/ci.yml"]],
])("diff -u of %j and %j changes %j, which another tool might take for %j", (before, after, path, aliases) => {
  expect(read(`--- ${before}\n+++ ${after}\n${HUNK}`).files).toMatchObject([{ path, aliases, status: "modified" }]);
});

test("a text counts only inside one added or one removed line", () => {
  const diff = read(
    `${header("name")}@@ -1,3 +1,3 @@ title\n kept é\n-gone\r\n+née\r\n--- old\n+++ new\n${NO_NEWLINE}`,
  );
  const texts = ["é", "née", "gone", "++ new", "-- old", "kept", "name", "title", "+née", "née\r\n+", "newline"];
  expect(texts.filter((text) => diff.includes("added", text))).toEqual(["é", "née", "++ new"]);
  expect(texts.filter((text) => diff.includes("removed", text))).toEqual(["gone", "-- old"]);
  expect([...diff.lines("removed")]).toEqual(["gone", "-- old"]);
});
