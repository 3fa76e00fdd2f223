import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { startGitea } from "../../scripts/demo/gitea.mjs";
import { FILES, ROLES } from "./shop.ts";

/** Gitea answers on the same two cores as the fleet, so it is asked seldom. */
export const eventually = (look) => expect.poll(look, { interval: 300, timeout: 170_000 });

/** An account for each role, and the organisation `acme` with its team `core`. Veto sees only the teams that it is in. */
export async function createAccounts(gitea) {
  const users = {};
  for (const login of Object.keys(ROLES)) users[login] = await (login === "helper" ? gitea.bot : gitea.user)(login);
  await gitea.owner.api("POST", "/orgs", { username: "acme" });
  const team = await gitea.owner.api("POST", "/orgs/acme/teams", {
    name: "Core",
    permission: "read",
    units: ["repo.code"],
  });
  for (const login of ["member", "veto"]) await gitea.owner.api("PUT", `/teams/${team.id}/members/${login}`);
  return users;
}

/** A real Gitea for the tests of one file, with an account for each role. */
export function giteaForFile() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-gitea-")));
  const world = { folder, users: {} };
  beforeAll(async () => {
    world.gitea = await startGitea(join(folder, "gitea"));
    Object.assign(world.users, await createAccounts(world.gitea));
    world.readToken = await world.gitea.readToken("veto");
  });
  afterAll(async () => {
    await world.gitea?.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  /** It is private, and unless `settings` say otherwise its `main` is protected. */
  world.repository = async (name, settings = {}) => {
    const members = Object.entries(ROLES).map(([login, role]) => [world.users[login], role]);
    const repo = await world.gitea.repository(name, { files: FILES, members, isPrivate: true, ...settings });
    const ownComments = async (number) => (await repo.comments(number)).filter(({ user }) => user.login === "veto");
    return {
      ...repo,
      ownComments,
      stateOf: async ({ head }) => (await repo.status(head))?.status,
      textOf: async ({ number }) => (await ownComments(number))[0]?.body ?? "",
      descriptionOf: async ({ head }) => (await repo.status(head))?.description,
      reviewOf: async ({ head }) => (await repo.status(head))?.target_url.split("/").at(-1),
    };
  };
  return world;
}
