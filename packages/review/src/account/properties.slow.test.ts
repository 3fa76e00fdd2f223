import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { createFixture } from "../testing/fixture.ts";

const TEXT = "exports.a = (n) => n + 1;\n// crème\n";
const CONTENTS = {
  text: TEXT,
  edited: TEXT.replace("+ 1", "* 2"),
  empty: "",
  crlf: TEXT.replaceAll("\n", "\r\n"),
  bom: `\uFEFF${TEXT}`,
  latin1: Buffer.from(TEXT, "latin1"),
  utf16: Buffer.from(`\uFEFF${TEXT}`, "utf16le"),
  binary: Buffer.from([0, 159, 146, 150]),
  large: `${TEXT}${"\n".repeat(2 ** 21)}`,
};
const NAMES = ["a.js", "b.py", "c.rb", "d.md", "e.png", "f", "g h\n.json", "Dockerfile", "package.json", "ü.vue"];
const FOLDERS = ["", "src/", "test/", "generated/", "examples/"];

const state = fc.constantFrom(...Object.keys(CONTENTS), "absent", "executable", "link", "submodule");
const path = fc.tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...NAMES)).map((parts) => parts.join(""));
const files = fc.uniqueArray(fc.record({ path, base: state, head: state }), {
  selector: (file) => file.path,
  minLength: 20,
  maxLength: 30,
});

function commit(repo, list, side) {
  for (const { path, [side]: kind } of list) {
    const file = join(repo.path, path);
    rmSync(file, { force: true });
    mkdirSync(dirname(file), { recursive: true });
    if (kind === "link") symlinkSync("elsewhere", file);
    else if (kind !== "absent" && kind !== "submodule") writeFileSync(file, CONTENTS[kind] ?? TEXT);
    if (kind === "executable") chmodSync(file, 0o755);
  }
  repo.git("add", "-A");
  for (const file of list.filter((one) => one[side] === "submodule")) {
    repo.git("update-index", "--add", "--cacheinfo", `160000,${(side === "base" ? "1" : "2").repeat(40)},${file.path}`);
  }
  repo.git("commit", "-qm", side);
  return repo.git("rev-parse", "HEAD").trim();
}

test("no pass leaves a changed file out of the account, whatever its size, encoding, mode or kind", async () => {
  const fixture = createFixture();
  const property = fc.asyncProperty(files, async (list) => {
    const repo = createRepository({ "README.md": "" });
    const [base, head] = [commit(repo, list, "base"), commit(repo, list, "head")];
    // Under this policy every question is a warning, so each review passes.
    const warn = ["change_unchecked", "tests_prove_nothing", "tests_weakened", "tests_removed", "harness_changed"];
    const policy = { test: { run: "true" }, submodules: false, strength: { canary: false, compare: false }, warn };
    const manifest = await fixture.review({ kind: "commit", repo: repo.path, base, head, policy });
    expect(manifest.reasons).toEqual([]);

    const account = JSON.parse(fixture.log(manifest, "account"));
    const changed = repo.git("diff", "--name-only", "--no-renames", "-z", base, head).split("\0").slice(0, -1);
    expect(account.files.flatMap((file) => [file.path, file.from ?? []].flat()).sort()).toEqual(changed.sort());
    const sum = (counts) => counts.reduce((total, count) => total + count, 0);
    expect(sum(Object.values(account.lines))).toBe(sum(account.files.map(({ lines }) => lines)));
    // The one test reads nothing, so it can vouch for none of the program.
    expect(account.files.filter((file) => file.status === "tested" && !file.path.startsWith("test/"))).toEqual([]);
  });
  await fc.assert(property, { seed: 23, numRuns: 4, endOnFailure: true });
});
