import { expect, test } from "vitest";
import { readCodeowners } from "./codeowners.ts";

const GLOBS = `# Owners
*            @all
/billing/    @ana @acme/pay ops@example.com   # money
docs/*       @writer
/billing/generated/
my\\ notes.md @noter
`;

test.for([
  ["a.js", ["all"]],
  ["billing/deep/a.js", ["ana", "acme/pay"]],
  ["src/billing/a.js", ["all"]],
  ["billing/generated/a.js", []],
  ["docs/a.md", ["writer"]],
  ["docs/deep/a.md", ["all"]],
  ["my notes.md", ["noter"]],
  [".../a", []],
])("the last glob that matches %s gives its owners, however the file was saved", ([path, owners]) => {
  const saved = `\uFEFF${GLOBS.replace("# Owners\n", "").replaceAll("\n", "\r\n\r\n")}`;
  for (const kind of ["github", "gitea"]) {
    expect([GLOBS, saved].map((text) => readCodeowners(kind, text)(path))).toEqual([owners, owners]);
  }
});

test("on Gitea, every regular expression that matches the whole path counts", () => {
  const ownersOf = readCodeowners("gitea", ".*\\\\.go @gopher\n!docs/.* @coder\nsrc/( @broken\n");
  expect(["a/b.go", "a.gone", "docs/a.md"].map(ownersOf)).toEqual([["gopher", "coder"], ["coder"], []]);
});

test("on GitLab, each section gives owners, by default those of its heading", () => {
  const ownersOf = readCodeowners("gitlab", "* @all\n!*.lock\n^[Docs][2] @writers\ndocs/\napi/a.md @api\n");
  expect(["docs/a.md", "web/api/a.md", "yarn.lock"].map(ownersOf)).toEqual([["all", "writers"], ["all", "api"], []]);
});
