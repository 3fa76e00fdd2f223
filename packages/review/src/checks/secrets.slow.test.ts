import { expect, test } from "vitest";
import { commandsOf, createChange, createFixture, HARMLESS, PLAIN, signedOff, verdictOf } from "../testing/fixture.ts";

const VALUE = "tok-5f0c1d9e77aa";
const INSTALL = `[ "$TOKEN" = ${VALUE.slice(0, 6)}"${VALUE.slice(6)}" ] && echo "using $TOKEN" && echo "auth=$TOKEN" > .npmrc\n`;

function project(bootstrap = { inputs: ["install.sh", "deps/**"] }) {
  const policy = {
    ...PLAIN,
    bootstrap: { run: "sh install.sh", secrets: ["TOKEN"], ...bootstrap },
    test: { run: '[ -z "$TOKEN" ] && env && cat .npmrc', harness: [] },
  };
  return { ".veto.yml": JSON.stringify(policy), "install.sh": INSTALL, "deps/list": "a\n", "src/code": "1\n" };
}

const holding = (reading = { value: VALUE, version: "1" }) => ({
  secrets: async () => [{ name: "TOKEN", ...reading }],
});

test("bootstrap gets its secret, and neither the logs nor the tests do", async () => {
  const commands = [];
  const { review, log } = createFixture({ hooks: { before: ({ run }) => void commands.push(run) } });
  const manifest = await review(createChange({ "src/code": "2\n" }, project()).task, holding());
  expect(verdictOf(manifest)).toEqual(["passed"]);
  expect(log(manifest, "bootstrap_log")).toMatch(/^using \*\*\*\n.*overwritten.*\.npmrc/s);
  expect(log(manifest)).toContain(`auth=${"*".repeat(VALUE.length)}`);
  expect(log(manifest) + commands.join()).not.toMatch(/tok-5f0c|VETO_SECRET/);
});

test("a new value runs bootstrap again, and a failure that it causes is not the change's", async () => {
  const { review } = createFixture();
  const { task } = createChange(HARMLESS, project());
  await review(task, holding());
  expect(commandsOf(await review(task, holding()))).toEqual(["tests head"]);
  const revoked = await review(task, holding({ value: "another value", version: "2" }));
  expect(verdictOf(revoked)).toEqual(["inconclusive", "base_broken"]);
});

test("a secret that is not set, or cannot be read, stops the review even with a cached layer", async () => {
  const { review } = createFixture();
  const { task } = createChange(HARMLESS, project());
  await review(task, holding());
  const [unset, unreadable] = [await review(task), await review(task, holding({ unreadable: "another key" }))];
  expect(verdictOf(unset)).toEqual(["inconclusive", "secret_missing"]);
  expect(unset.reasons[0].message).toContain(`veto secret set TOKEN --repo '${task.repo}'`);
  expect(unreadable.reasons).toMatchObject([{ owner: "environment", message: expect.stringContaining("another key") }]);
  expect([...commandsOf(unset), ...commandsOf(unreadable)]).toEqual([]);
});

test.each([
  ["edits", { "install.sh": `${INSTALL}echo "$TOKEN" | rev\n` }],
  ["adds", { "deps/new": "b\n" }],
  ["removes", { "deps/list": null }],
  ["only changes the mode of", { "install.sh": { script: INSTALL } }],
])("nothing runs for a change that %s an input", async (_, edits) => {
  const manifest = await createFixture().review(createChange(edits, project()).task, holding());
  expect(verdictOf(manifest)).toEqual(["inconclusive", "signoff_required"]);
  expect(manifest.signoff.needed).toMatchObject([{ kind: "secrets_exposed", file: Object.keys(edits)[0] }]);
  expect(commandsOf(manifest)).toEqual([]);
});

test("a sign-off releases the secret for those very inputs, through an unrelated push", async () => {
  const { review } = createFixture();
  const { repo, task } = createChange({ "deps/list": "a\nb\n" }, project());
  const asked = await review(task, holding());
  expect(asked.signoff.needed[0].excerpt).toContain("+b");
  const after = async (name, edits) =>
    commandsOf(await review({ ...task, head: repo.branch(name, edits) }, { ...holding(), ...signedOff(asked) }));
  expect(await after("unrelated", { "deps/list": "a\nb\n", "src/code": "2\n" })).toEqual([
    "bootstrap head",
    "tests head",
  ]);
  expect(await after("altered", { "deps/list": "a\nb\nc\n" })).toEqual([]);
});

test("without `inputs`, every file but prose is one", async () => {
  const { review } = createFixture();
  const { repo, task } = createChange(HARMLESS, project({}));
  expect(verdictOf(await review(task, holding()))).toEqual(["passed"]);
  const asked = await review({ ...task, head: repo.branch("code", { "src/code": "2\n" }) }, holding());
  expect(asked.reasons).toMatchObject([
    { code: "signoff_required", message: expect.stringContaining("set bootstrap.inputs") },
  ]);
});

test("a finding gets the secret only on a commit whose inputs its base has", async () => {
  const { review } = createFixture();
  const { repo, head } = createChange({ "deps/list": "b\n" }, project());
  const finding = { title: "fails", confidence: "high", reproduce: "false" };
  const at = (commit) => review({ kind: "finding", repo: repo.path, base: "main", head: commit, finding }, holding());
  expect(verdictOf(await at(repo.base))).toEqual(["reproduced"]);
  expect(verdictOf(await at(head))).toEqual(["inconclusive", "reproducer_unusable"]);
});

test("a stack gets no secret while any branch of it alters an input, even one that the top undoes", async () => {
  const { review } = createFixture();
  const { repo, task } = createChange({ "install.sh": `${INSTALL}echo "$TOKEN" | rev\n` }, project());
  repo.git("checkout", "-q", "-b", "upper", "change");
  const heads = [repo.commit({ "src/code": "2\n" }), repo.commit({ "install.sh": INSTALL })];
  for (const head of heads) {
    const manifest = await review({ ...task, base: "change", head, policy_from: repo.base }, holding());
    expect(manifest.signoff.needed).toMatchObject([
      { kind: "secrets_exposed", excerpt: expect.stringContaining("rev") },
    ]);
    expect(commandsOf(manifest)).toEqual([]);
  }
});

test("a token in a command is a refusal that keeps it out of the manifest", async () => {
  const token = `ghp_${"a1B".repeat(12)}`;
  const files = { ".veto.yml": JSON.stringify({ test: { run: `T=${token} true` } }) };
  const refused = await createFixture().review(createChange(HARMLESS, files).task);
  expect(verdictOf(refused)).toEqual(["inconclusive", "policy_invalid"]);
  expect(JSON.stringify(refused)).not.toContain(token);
});
