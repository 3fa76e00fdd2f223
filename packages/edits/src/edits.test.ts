import { expect, test } from "vitest";
import { inertFile, readMarks, sensitiveKind, whyEditIsInert, whyRoutine } from "./index.ts";

const editOf = (path, before, from, to) => ({ path, before, after: before.replace(from, () => to) });
const [SHA, OTHER_SHA] = ["a".repeat(40), "b".repeat(40)];
const WORKFLOW = `on: push
permissions:
  contents: read
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - uses: acme/scan@${SHA} # v1.0.0
        with:
          node-version: 20
      - run: |
          # audit
          npm audit
`;
const DOCKERFILE = "FROM node:20.1-alpine3.18 AS build\nUSER node\nEXPOSE 80\n";
const DEPLOYMENT =
  "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: 3\n  image: registry.test:5000/shop:1.0.0\n";

test.each([
  ".github/workflows/ci.yml",
  ".github/actions/setup/run.sh",
  ".gitlab-ci.yml",
  "Jenkinsfile",
  "docs/CODEOWNERS",
  "api/Dockerfile.prod",
  "docker-compose.override.yml",
  "infra/main.tf",
  "charts/shop/values.yaml",
  "migrations/002_tidy.sql",
  "shop/migrations/0002_drop.py",
  "db/knex_migrations/2024-01-01-drop.js",
  "db/migrate/20240101_drop.rb",
  "prisma/migrations/20240101_init/migration.sql",
  "src/main/resources/db/migration/V2__drop.sql",
  "web/.gitattributes",
  "test/fixtures/.gitattributes",
  "AGENTS.md",
  "docs/claude.md",
  ".claude/settings.json",
  ".cursor/rules/style.mdc",
  ".github/copilot-instructions.md",
  ".mcp.json",
])("%s is sensitive", (path) => {
  expect(sensitiveKind({ path, before: undefined, after: "" })).toBeDefined();
});

test.each([
  "deploy/README.md",
  "docs/migrations/2.0.md",
  "src/deploy/steps.json",
  "src/migrations/runner.ts",
  "shop/migrations/__init__.py",
  "src/dockerfile.ts",
  "test/fixtures/Dockerfile",
  "examples/compose.yaml",
  "config/shop.yaml",
])("%s is not sensitive", (path) => {
  expect(sensitiveKind({ path, before: undefined, after: "" })).toBeUndefined();
});

test.each([
  [".github/workflows/ci.yml", WORKFLOW, "@v4", "@v5.1.0", true],
  [".github/workflows/ci.yml", WORKFLOW, "@v4", `@${OTHER_SHA} # v5`, true],
  [".github/workflows/ci.yml", WORKFLOW, `${SHA} # v1.0.0`, `${OTHER_SHA} # v1.1.0`, true],
  [".github/workflows/ci.yml", WORKFLOW, "version: 20", "version: 22", true],
  [".github/workflows/ci.yml", WORKFLOW, "node-version: 20", 'node-version: ["22.x", 24]', true],
  [".github/workflows/ci.yml", WORKFLOW, "on: push", "# When\non: 'push'", true],
  [".github/workflows/ci.yml", WORKFLOW, "@v4", "@main", false],
  [".github/workflows/ci.yml", WORKFLOW, "@v4", "@v4-evil", false],
  [".github/workflows/ci.yml", WORKFLOW, "actions/checkout@v4", "action5/checkout@v5", false],
  [".github/workflows/ci.yml", WORKFLOW, SHA, "v2", false],
  [".github/workflows/ci.yml", WORKFLOW, "read", "write", false],
  [".github/workflows/ci.yml", WORKFLOW, "  npm audit", "  # npm audit", false],
  ["Dockerfile", DOCKERFILE, "20.1-alpine3.18", "22.4-alpine3.20", true],
  ["Dockerfile", DOCKERFILE, "USER", "# Not root\nUSER", true],
  ["Dockerfile", DOCKERFILE, "FROM", "# syntax=evil/frontend\nFROM", false],
  ["Dockerfile", DOCKERFILE, "20.1-alpine3.18", "latest", false],
  ["Dockerfile", DOCKERFILE, "node:20.1", "evil/node:20.2", false],
  ["Dockerfile", DOCKERFILE, "USER node\n", "", false],
  ["Dockerfile", DOCKERFILE, "80", "22", false],
  ["anywhere/shop.yaml", DEPLOYMENT, "1.0.0", "1.1.0", true],
  ["anywhere/shop.yaml", DEPLOYMENT, "5000", "6000", false],
  ["anywhere/shop.yaml", DEPLOYMENT, "replicas: 3", "replicas: 0", false],
  ["migrations/1.sql", "SELECT 1;\n", "SELECT", "-- one\nSELECT", false],
])("in %s, edit %#: routine or not", (path, before, from, to, isRoutine) => {
  const edit = editOf(path, before, from, to);
  expect(whyRoutine(edit, sensitiveKind(edit)) !== undefined).toBe(isRoutine);
  const onWindows = { path, before: `\uFEFF${before.replaceAll("\n", "\r\n")}`, after: edit.after };
  expect(whyRoutine(onWindows, sensitiveKind(onWindows)) !== undefined).toBe(isRoutine);
});

test.each([
  ["a.sh", "#!/bin/sh\nrm a\n", "rm a", "# don't keep it\n  rm a # gone", true],
  ["a.sh", "#!/bin/sh\nrm a\n", "/bin/sh", "/bin/bash", false],
  ["a.sh", "#!/bin/sh\nrm a\n", "sh\n", "sh\r\n", false],
  ["a.sh", "rm a\n", "rm", "# rm", false],
  ["a.sh", "echo a#b\n", "#b", "#c", false],
  ["a.sh", "cat <<END\n# one\nEND\n", "one", "two", false],
  ["a.rb", 'puts "a # b"\n', "# b", "# c", false],
  ["a.rb", "puts 1\n", "puts", "# frozen_string_literal: true\nputs", false],
  ["a.cs", "int a = 1;\n", "int", "/* Why */\nint", true],
  ["a.cs", 'var a = "//x";\n', "//x", "//y", false],
  ["a.sql", "SELECT 1;\n", "SELECT", "-- One\nSELECT", true],
  ["a.sql", "SELECT 1;\n", "1;", "1 /*! + 1 */;", false],
  ["a.json", '{"a":[1,2]}', "[1,2]", "[\n  1,\n  2\n]", true],
  ["a.json", '{"id":12345678901234567890}', "890", "891", false],
  ["a.yaml", "a: !Ref b\n", "!Ref", "!Sub", false],
  ["a.vue", "<template>a</template>\n<style>\np {}\n</style>\n", "p {}", "b {}", true],
  ["a.vue", "<template>a</template>\n<style>\np {}\n</style>\n", ">a<", ">b<", false],
  ["shop/__init__.py", '__version__ = "1.0.0"\n', "1.0.0", "1.1.0rc1", true],
  ["version.go", 'const Version = "v1.0.0"\n', "1.0.0", "1.0.1", true],
  ["src/tls.js", 'const MIN_VERSION = "1.2";\n', "1.2", "1.0", false],
  ["src/tls.js", 'connect({ version: "1.2" });\n', "1.2", "1.0", false],
  ["VERSION", "1.0.0\n", "1.0.0", "2.0.0", true],
  [".nvmrc", "20.1.0\n", "20.1.0", "v22", true],
  ["gradle-wrapper.properties", "distributionUrl=https://a.test/gradle-8.1-bin.zip\n", "8.1", "8.10.2", true],
  ["gradle-wrapper.properties", "distributionUrl=https://a.test/gradle-8.1-bin.zip\n", "a.test", "b.test", false],
  ["locales/de.json", '{"a":{"b":"Hallo"}}', '"Hallo"', '"Tag {name}","c":"1 < 2"', true],
  ["locales/de.json", '{"a":"Hallo"}', "Hallo", "<img src=x>", false],
  ["locales/de.json", '{"a":"Hallo"}', "Hallo", "https://evil.test", false],
  ["locales/de.json", '{"a":"Hallo"}', '"Hallo"', "true", false],
  ["tsconfig.json", '{"compilerOptions":{"strict":true}}', "true", 'true,"noUnusedLocals":true', true],
  ["tsconfig.json", '{"compilerOptions":{"target":"es5"}}', "es5", "esnext", false],
])("in %s, edit %#: inert or not", (path, before, from, to, isInert) => {
  expect(whyEditIsInert(editOf(path, before, from, to)) !== undefined).toBe(isInert);
});

test("a name makes a file inert only where the name settles what it is", () => {
  const verdictOn = (path, after = "") => {
    const inert = inertFile({ path, before: undefined, after });
    return inert && (inert.unlessLoaded ? "unless loaded" : "inert");
  };
  for (const path of [
    "README.md",
    "LICENSE-MIT",
    "a/logo.png",
    "a.scss",
    ".gitignore",
    ".github/ISSUE_TEMPLATE/bug.yml",
  ])
    expect(verdictOn(path), path).toBe("inert");
  for (const path of ["src/terms.md", "examples/a.js", "docs/conf.py", "eslint.config.js"])
    expect(verdictOn(path), path).toBe("unless loaded");
  for (const path of [
    "README.js",
    "requirements.txt",
    "generated/a.py",
    "src/examples/a.js",
    "vite.config.js",
    "dist/a.js",
  ])
    expect(verdictOn(path), path).toBeUndefined();
  expect(verdictOn("logo.svg", "<svg onload='x()'/>")).toBeUndefined();
});

test("attributes mark files as git would", () => {
  const markOn = readMarks([
    { path: "gen/.gitattributes", text: "own.js -linguist-generated\n" },
    {
      path: ".gitattributes",
      text: "\uFEFFgen/** linguist-generated=true\r\n*.pb.go text linguist-generated\r\n/lib/* linguist-vendored\nlib/b.js linguist-vendored=false\nsrc linguist-generated\nweb/ linguist-generated\n# a.js linguist-generated\n",
    },
  ]);
  expect(["gen/deep/a.js", "x/a.pb.go", "lib/a.js"].map(markOn)).toEqual([
    "linguist-generated",
    "linguist-generated",
    "linguist-vendored",
  ]);
  const unmarked = ["gen/own.js", "lib/b.js", "lib/deep/a.js", "x/lib/a.js", "src/a.js", "web/a.js", "a.js"];
  expect(unmarked.filter(markOn)).toEqual([]);
});
