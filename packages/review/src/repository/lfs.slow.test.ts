import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../../test/support/scratch.ts";
import { createChange, createFixture, HARMLESS, PLAIN, verdictOf } from "../testing/fixture.ts";

const oidOf = (content) => createHash("sha256").update(content).digest("hex");
const pointerTo = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${content.length}\n`;
const placeOf = (content) => `.git/lfs/objects/${oidOf(content).replace(/^(..)(..)/, "$1/$2/$&")}`;

/** A project whose test reads the LFS file `test/answer.bin`. The repository itself holds the `stored` contents. */
function project({ edits = HARMLESS, stored = ["42\n"], policy = {}, files = {} } = {}) {
  const change = createChange(edits, {
    ".veto.yml": JSON.stringify({ ...PLAIN, test: { run: "grep -qx 42 test/answer.bin" }, ...policy }),
    ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\r\n",
    "test/answer.bin": pointerTo("42\n"),
    ...files,
  });
  writeFiles(change.repo.path, Object.fromEntries(stored.map((content) => [placeOf(content), content])));
  return change;
}

/** The batch API of Git LFS, for the real git-lfs to talk to. */
async function serveLfs(contents) {
  const lfs = { status: 200, downloads: 0, url: "" };
  const server = createServer(async (request, response) => {
    const find = (oid) => contents.find((content) => oidOf(content) === oid);
    if (request.method === "GET") {
      lfs.downloads += 1;
      return response.end(find(request.url.slice(-64)));
    }
    const objects = (await json(request)).objects.map(({ oid, size }) =>
      find(oid)
        ? { oid, size, actions: { download: { href: `${lfs.url}/${oid}` } } }
        : { oid, size, error: { code: 404, message: "Object does not exist on the server" } },
    );
    response.writeHead(lfs.status, { "content-type": "application/vnd.git-lfs+json" });
    response.end(JSON.stringify(lfs.status === 200 ? { objects } : {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  lfs.url = `http://127.0.0.1:${server.address().port}/app.git/info/lfs`;
  return { lfs, files: { ".lfsconfig": `[lfs]\n\turl = ${lfs.url}\n` } };
}

test("each side runs with the content of its own pointers", async () => {
  const { review } = createFixture();
  const kept = await review(project().task);
  expect([verdictOf(kept), kept.warnings]).toEqual([["passed"], []]);
  const broken = project({ edits: { "test/answer.bin": pointerTo("41\n") }, stored: ["42\n", "41\n"] });
  expect(verdictOf(await review(broken.task))).toEqual(["rejected", "tests_failed"]);
});

test("only filtered pointers are replaced, modes stay, and git sees a clean tree", async () => {
  const script = "#!/bin/sh\necho ran\n";
  const run = './tool.bin && grep -q oid sample.txt && grep -qx whole whole.bin && test -z "$(git status --porcelain)"';
  const files = {
    "tool.bin": { script: pointerTo(script) },
    "sample.txt": pointerTo("absent"),
    "whole.bin": "whole\n",
  };
  const { task } = project({ files, stored: ["42\n", script], policy: { test: { run } } });
  expect(verdictOf(await createFixture().review(task))).toEqual(["passed"]);
});

test("bootstrap's inputs, and the base's tests laid over the change, are content too", async () => {
  const policy = {
    bootstrap: { run: "grep -q 42 test/answer.bin", inputs: ["**/*.bin"] },
    test: { run: "grep -qx 42 test/answer.bin", pin: true },
  };
  const { task } = project({
    policy,
    edits: { "test/answer.bin": pointerTo("42\nmore\n") },
    stored: ["42\n", "42\nmore\n"],
  });
  const manifest = await createFixture().review(task);
  expect(verdictOf(manifest)).toEqual(["passed"]);
  expect(manifest.checks).toContainEqual(expect.objectContaining({ name: "contract", status: "pass" }));
});

test("missing content is the change's fault only if the change pointed at it, and not in a clone", async () => {
  const { review } = createFixture();
  const edits = { "new.bin": pointerTo("never pushed") };
  const { repo, task } = project({ edits });
  expect(verdictOf(await review(task))).toEqual(["rejected", "content_missing"]);
  repo.git("remote", "add", "origin", "/elsewhere");
  expect((await review(task)).reasons).toMatchObject([
    { owner: "environment", message: expect.stringContaining("git lfs fetch") },
  ]);
  expect(verdictOf(await review(project({ stored: [] }).task))).toEqual(["inconclusive", "commit_missing"]);
});

test("content that does not match its pointer is never used", async () => {
  const { repo, task } = project();
  writeFiles(repo.path, { [placeOf("42\n")]: "41\n" });
  const { reasons } = await createFixture().review(task);
  expect(reasons).toMatchObject([{ owner: "environment", message: expect.stringContaining("corrupt") }]);
});

test("a server is asked once for each object, and its outage is nobody's fault", async () => {
  const { lfs, files } = await serveLfs(["42\n", "new\n", "newer\n"]);
  const { review } = createFixture();
  const { repo, task } = project({ files, stored: [] });
  const adding = (content) =>
    review({ ...task, head: repo.branch(oidOf(content).slice(0, 3), { "new.bin": pointerTo(content) }) });
  expect(verdictOf(await review(task))).toEqual(["passed"]);
  expect([verdictOf(await adding("new\n")), lfs.downloads]).toEqual([["passed"], 2]);
  expect(verdictOf(await adding("never pushed"))).toEqual(["rejected", "content_missing"]);
  lfs.status = 404;
  expect(verdictOf(await adding("newer\n"))).toEqual(["inconclusive", "repo_unreachable"]);
});

test("a server outside the list is not contacted", async () => {
  const { lfs, files } = await serveLfs(["42\n"]);
  const { task } = project({ files, stored: [] });
  const refused = await createFixture().review(task, { whyNotToFetch: async (repo) => `not ${repo}` });
  expect(refused.reasons).toMatchObject([
    { code: "repo_unreachable", message: expect.stringMatching(/not http.*app\.git$/) },
  ]);
  expect(lfs.downloads).toBe(0);
});
