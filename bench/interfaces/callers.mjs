// The ways to ask for a review. `review` and `signOff` end once the caller has its answer, and give a getter of the manifest.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { clientFromEnv } from "../../dist/client.js";
import { veto } from "../backtest.mjs";
import { CLI } from "../fleet/rig.mjs";

const WHY = "It is intended";
const POLL_MS = 100;

export function commandLine({ folder, project }) {
  const run = async (...args) => {
    const manifest = JSON.parse(await veto(join(folder, "local"), [...args, "--json"], project.path));
    return () => manifest;
  };
  return {
    name: "command line",
    review: (branch) => run("review", "--base", "main", "--head", branch),
    signOff: ({ id }) => run("signoff", id, "--local", "--why", WHY),
  };
}

export async function mcp({ folder, project }) {
  const env = { ...process.env, VETO_DATA: join(folder, "local", "data") };
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "mcp"],
      cwd: project.path,
      env,
      stderr: "ignore",
    }),
  );
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
  return {
    name: "MCP",
    async review() {
      let answer = await call("review_worktree", { base: "main" });
      const [, id] = /^Id: (\w+)$/m.exec(answer);
      while (/^Next: there is no result yet/m.test(answer)) answer = await call("wait", { id });
      return async () => JSON.parse(await veto(join(folder, "local"), ["show", "--local", id, "--json"], project.path));
    },
    close: () => client.close(),
  };
}

export async function http({ project, fleet }) {
  const client = await clientFromEnv(fleet.env);
  const finished = async ({ id }) => {
    const manifest = await client.wait(id);
    return () => manifest;
  };
  return {
    name: "HTTP",
    review: async (head) =>
      finished((await client.submit({ kind: "commit", repo: project.path, base: "main", head }))[0]),
    signOff: async ({ id }) => finished(await client.signOff(id, { why: WHY })),
  };
}

/** From the opening of the pull request, whose branch is pushed first, until its status has the verdict. */
export async function pullRequest({ project, fleet, gitea }) {
  const client = await clientFromEnv(fleet.env);
  const [author, signer] = [await gitea.user("author"), await gitea.user("signer")];
  const members = [
    [author, "write"],
    [signer, "admin"],
  ];
  const repo = await gitea.repository("project", { files: { "README.md": "" }, members, isProtected: false });
  project.git("push", "-q", "--force", repo.remoteOf(repo.fullName), "main");
  await client.forges.add("bench", { kind: "gitea", url: gitea.url, token: gitea.owner.token });
  await client.forges.watch("bench", repo.fullName);
  const until = async (head, isDone) => {
    while (!isDone((await repo.status(head)) ?? { status: "pending", description: "" })) await sleep(POLL_MS);
    return async () => {
      for await (const { id } of client.listAll({ repo: repo.address })) return client.wait(id);
    };
  };
  let latest;
  return {
    name: "pull request",
    async review(branch) {
      const head = project.git("rev-parse", branch);
      project.git("push", "-q", repo.remoteOf(repo.fullName, author), branch);
      latest = { head, number: await repo.open(author, branch) };
      return until(head, ({ status, description }) => status !== "pending" || /sign-off/i.test(description));
    },
    async signOff() {
      let code;
      while (!code)
        code = /\/veto signoff (\w+)/.exec((await repo.comments(latest.number)).map(({ body }) => body).join())?.[1];
      await repo.say(signer, latest.number, `/veto signoff ${code} ${WHY}`);
      return until(latest.head, ({ status }) => status !== "pending");
    },
  };
}
