import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { serveOverHttps, serveOverSsh } from "@veto/git/testing";
import { expect, test } from "vitest";
import { createChange, createFixture } from "../testing/fixture.ts";

/** Prints all that a command could learn about how the host reaches the repository. */
const SNOOP =
  "env; git config --list; git remote -v; cat ~/.gitconfig $GIT_CONFIG_GLOBAL; find /veto -type f -exec cat {} +; true";

/** The manifest, the logs and the caches, as one text. */
function everythingKept(fixture, manifest) {
  const files = readdirSync(fixture.cacheFolder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const cached = files.map((entry) => readFileSync(join(entry.parentPath ?? entry.path, entry.name), "latin1"));
  return [JSON.stringify(manifest), ...fixture.stored.values(), ...cached].join("\n");
}

async function reviewAt(url, env) {
  const fixture = createFixture({ env });
  const policy = { bootstrap: { run: SNOOP, network: true }, test: { run: SNOOP } };
  const manifest = await fixture.review({ kind: "commit", repo: url, head: "change", policy });
  await fixture.checker.close();
  return { manifest, kept: everythingKept(fixture, manifest) };
}

test("https works with the host's credential helper, whose password reaches no sandbox, log or manifest", async () => {
  const { repo, head } = createChange();
  const { url, envFor } = await serveOverHttps(repo.path, "right-secret");
  const allowed = await reviewAt(url, envFor("right-secret"));
  expect(allowed.manifest).toMatchObject({ outcome: "passed", subject: { base: repo.base, head } });
  expect(allowed.kept).toContain("core.bare=false");
  expect(allowed.kept).not.toMatch(/right-secret|credential\.helper/);

  const refused = await reviewAt(url, envFor("wrong-secret"));
  expect(refused.manifest.reasons).toMatchObject([
    { code: "repo_unreachable", message: expect.stringContaining("Authentication failed") },
  ]);
  expect(refused.kept).not.toContain("wrong-secret");
});

test("ssh works with the host's key, which reaches no sandbox, log or manifest", async () => {
  const { repo, head } = createChange();
  const { url, envFor, key } = await serveOverSsh(repo.path);
  const allowed = await reviewAt(url, envFor("right"));
  expect(allowed.manifest).toMatchObject({ outcome: "passed", subject: { base: repo.base, head } });
  expect(allowed.kept).not.toContain(key);
  expect(allowed.kept).not.toContain("GIT_SSH_COMMAND=");

  const refused = await reviewAt(url, envFor("wrong"));
  expect(refused.manifest.reasons).toMatchObject([
    { code: "repo_unreachable", message: expect.stringContaining("Permission denied") },
  ]);
});
