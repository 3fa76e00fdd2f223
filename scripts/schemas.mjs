// Writes schemas/*.json from the zod schemas, and docs/reference/reasons.md from the reasons, warnings and checks.
// With --check it writes nothing, and fails if one of them is out of date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

const { z, CHECKS, manifestSchema, policySectionsSchema, taskFileSchema, REASONS, WARNABLE, WARNINGS } = loadSource(`
  export { z } from "zod";
  export { CHECKS, manifestSchema, policySectionsSchema, REASONS, WARNABLE, WARNINGS } from "@veto/core";
  export { taskFileSchema } from "./packages/cli/src/reviews/tasks/file-schema.ts";
`);

const OWNERS = {
  reviewer: "The reviewer said no, or its reply cannot be used. The outcome is `rejected`.",
  change: "A check failed because of the change. The outcome is `rejected`.",
  repository:
    "The base, the policy or the finding prevents a verdict. With no other reason, the outcome is `inconclusive`.",
  environment:
    "Veto or what it depends on failed. With no other reason, the outcome is `inconclusive`. The fleet retries only these faults, and only they raise alerts.",
};

/** Node 20 does not run TypeScript. */
function loadSource(contents) {
  const options = {
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: "node",
    write: false,
    logLevel: "error",
  };
  const [bundle] = buildSync(options).outputFiles;
  const module = { exports: {} };
  compileFunction(bundle.text, ["module", "require"])(module, createRequire(import.meta.url));
  return module.exports;
}

function jsonSchema(schema, title, description) {
  // With an id, the policy is spelled out once, and not again for each kind of task.
  z.globalRegistry.add(policySectionsSchema, schema === policySectionsSchema ? {} : { id: "policy" });
  // As input, an object that is not strict stays open, so a manifest from a later release still validates.
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return `${JSON.stringify({ $schema, title, description, ...rest }, portablePattern, 2)}\n`;
}

/** Validators in other languages, Python's among them, do not know \p{…}. Veto uses it only inside a class. */
function portablePattern(key, value) {
  if (key !== "pattern" || typeof value !== "string") return value;
  return value.replaceAll("\\p{Cc}", "\\x00-\\x1f\\x7f-\\x9f").replaceAll("\\p{Cs}", "");
}

function reasonsPage() {
  const sections = Object.entries(OWNERS).map(([owner, meaning]) => {
    const rows = Object.entries(REASONS)
      .filter(([, reason]) => reason.owner === owner)
      .map(([code, { advice }]) => `| \`${code}\`${WARNABLE.includes(code) ? " †" : ""} | ${advice} |`);
    return [`## Owner: ${owner}`, "", meaning, "", "| Code | What to do |", "|---|---|", ...rows, ""].join("\n");
  });
  return `# Reasons, warnings and checks

<!-- Written by scripts/schemas.mjs from reasons.ts, warnings.ts and checks.ts in packages/core. Edit those, and run the script. -->

A review that is \`rejected\` or \`inconclusive\` lists its reasons as \`{code, owner, message}\`. The owner says who has to
act. Codes are also the labels of \`veto_reasons_total\`, and the values of \`veto list --reason\`. A later release may add
codes and never removes one, so a script that meets an unknown code should go by its owner.

† marks a code that a [policy](policy.md) can list under \`warn\`, which records it without a veto.

${sections.join("\n")}
## Warnings

A manifest's \`warnings\` never change its outcome. Besides the codes marked †, they can be:

| Code | Means |
|---|---|
${Object.entries(WARNINGS)
  .map(([code, meaning]) => `| \`${code}\` | ${meaning} |\n`)
  .join("")}`;
}

function checksSection() {
  const needs = { task: "the task", diff: "the diff", repository: "a repository", sandbox: "the sandbox" };
  const rows = CHECKS.map((check) => {
    const reasons = check.reasons.map((code) => `\`${code}\``).join(", ");
    return `| \`${check.name}\` | ${needs[check.needs]} | ${check.when} | ${reasons} |`;
  });
  return `## Checks

The checks run in this order. Before them comes \`review\`, which reads the reviewer's reply.

| Check | Needs | Runs when | Can object with |
|---|---|---|---|
${rows.join("\n")}

The checks that need no sandbox all run. After a rejection no further command runs, and the manifest lists the remaining
checks as \`skipped\`. A warning or a sign-off item stops nothing. A patch with no \`repo\` gets only the checks that read the
diff. A report that lacks a check which its policy demands never passes.

[How tests are judged](../explanation/tests.md) explains the checks that run commands.
`;
}

const files = {
  "schemas/task.schema.json": jsonSchema(taskFileSchema(), "Veto task file", "A task, or a list of tasks."),
  "schemas/policy.schema.json": jsonSchema(policySectionsSchema, "Veto policy", "The content of .veto.yml."),
  "schemas/manifest.schema.json": jsonSchema(manifestSchema, "Veto manifest", "The signed result of one review."),
  "docs/reference/reasons.md": `${reasonsPage()}\n${checksSection()}`,
};

for (const [name, content] of Object.entries(files)) {
  const path = join(ROOT, name);
  if (existsSync(path) && readFileSync(path, "utf8") === content) continue;
  if (process.argv.includes("--check")) {
    console.error(`${name} is out of date: run node scripts/schemas.mjs`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
