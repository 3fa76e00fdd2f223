import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { startGitea } from "../../scripts/demo/gitea.mjs";
import { FILES } from "./shop.ts";

const ROLES = { veto: "admin", author: "write", lead: "write", critic: "read", stranger: "read" };

/** Gitea answers on the same two cores as the fleet, so it is asked seldom. */
export const eventually = (look) => expect.poll(look, { interval: 300, timeout: 170_000 });

/** A real Gitea for the tests of one file, with an account for each role. */
export function giteaForFile() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-gitea-")));
  const world = { folder, users: {} };
  beforeAll(async () => {
    world.gitea = await startGitea(join(folder, "gitea"));
    for (const login of Object.keys(ROLES)) world.users[login] = await world.gitea.user(login);
    world.readToken = await world.gitea.readToken("veto");
  });
  afterAll(async () => {
    await world.gitea?.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  /** It is private, and its `main` is protected. */
  world.repository = async (name) => {
    const members = Object.entries(ROLES).map(([login, role]) => [world.users[login], role]);
    const repo = await world.gitea.repository(name, { files: FILES, members, isPrivate: true });
    const ownComments = async (number) => (await repo.comments(number)).filter(({ user }) => user.login === "veto");
    return {
      ...repo,
      ownComments,
      stateOf: async ({ head }) => (await repo.status(head))?.status,
      textOf: async ({ number }) => (await ownComments(number))[0]?.body ?? "",
      reviewOf: async ({ head }) => (await repo.status(head))?.target_url.split("/").at(-1),
    };
  };
  return world;
}
