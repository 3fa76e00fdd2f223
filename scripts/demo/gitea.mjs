// A real Gitea on loopback, for the demo, the tutorial, the benchmark and the tests.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { find } from "../setup/programs.mjs";
import { freePort } from "./fleet.mjs";

const exec = promisify(execFile);
export const PASSWORD = "only-on-loopback";

const settingsFor = (folder, port) => `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = ${process.getuid?.() === 0}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository.pull-request]
; Or each merge has every open pull request checked for conflicts, which takes longer than the merge.
DELAY_CHECK_FOR_INACTIVE_DAYS = 0
[webhook]
ALLOWED_HOST_LIST = loopback
[api]
MAX_RESPONSE_ITEMS = 20
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

/** Starts Gitea with its data in `folder`, and an administrator named `owner`. The caller stops it. */
export async function startGitea(folder) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, "app.ini");
  mkdirSync(folder, { recursive: true });
  writeFileSync(config, settingsFor(folder, port));
  const [program, options] = [find("gitea"), { env: { PATH: process.env.PATH, HOME: folder }, cwd: folder }];
  await exec(program, ["migrate", "-c", config], options);
  const account = ["--username", "owner", "--password", PASSWORD, "--email", "owner@veto.invalid", "--admin"];
  await exec(program, ["admin", "user", "create", "-c", config, ...account], options);
  const server = spawn(program, ["web", "-c", config], { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`gitea ended with exit ${server.exitCode}`);
    await sleep(100);
  }

  const basic = (login) => `Basic ${Buffer.from(`${login}:${PASSWORD}`).toString("base64")}`;
  const newToken = async (login, scopes) =>
    (await callerOf(url, basic(login))("POST", `/users/${login}/tokens`, { name: scopes.join(), scopes })).sha1;
  const signIn = async (login) => {
    const token = await newToken(login, ["all"]);
    return { login, token, api: callerOf(url, `token ${token}`) };
  };
  const owner = await signIn("owner");
  return {
    url,
    owner,
    readToken: (login) => newToken(login, ["read:repository"]),
    /** Only the command line makes an account of the type bot. */
    async bot(login) {
      const flags = ["--username", login, "--email", `${login}@veto.invalid`, "--user-type", "bot", "--access-token"];
      const { stdout } = await exec(program, ["admin", "user", "create", "-c", config, ...flags], options);
      await exec(program, ["admin", "user", "must-change-password", "-c", config, "--unset", login], options);
      const token = /[0-9a-f]{40}/.exec(stdout)[0];
      return { login, token, api: callerOf(url, `token ${token}`) };
    },
    async user(username) {
      const email = `${username}@veto.invalid`;
      await owner.api("POST", "/admin/users", { username, email, password: PASSWORD, must_change_password: false });
      return signIn(username);
    },
    repository: (name, settings) => createRepository({ url, owner, folder }, name, settings),
    async stop() {
      server.kill("SIGKILL");
      await exited;
    },
  };
}

export function callerOf(url, authorization) {
  return async (method, path, body) => {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return response.headers.get("content-type")?.includes("json") && text ? JSON.parse(text) : text;
  };
}

/** `main` needs the status `veto`, and only the owner and Veto may push to it. */
const PROTECTION = {
  rule_name: "main",
  enable_status_check: true,
  status_check_contexts: ["veto"],
  enable_push: true,
  enable_push_whitelist: true,
};

/** `main` holds `files`. It belongs to `org`, if that is given. */
async function createRepository({ url, owner, folder }, name, settings) {
  const { files, members = [], isPrivate = false, isProtected = true, org } = settings;
  const [fullName, clone] = [`${org ?? "owner"}/${name}`, join(folder, "clones", name)];
  const path = `/repos/${fullName}`;
  const api = (method, rest, body, user = owner) => user.api(method, path + rest, body);
  await owner.api("POST", org ? `/orgs/${org}/repos` : "/user/repos", {
    name,
    private: isPrivate,
    default_branch: "main",
  });
  for (const [{ login }, permission] of members) await api("PUT", `/collaborators/${login}`, { permission });

  mkdirSync(clone, { recursive: true });
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["user.name=owner", "user.email=owner@veto.invalid"].flatMap((setting) => ["-c", setting]);
  const git = async (...args) => (await exec("git", [...identity, ...args], { cwd: clone, env })).stdout.trim();
  const remoteOf = (repo, { login, token } = owner) => `${url.replace("//", `//${login}:${token}@`)}/${repo}.git`;
  const commit = async (branch, edits, from = "main") => {
    if (from) await git("checkout", "-q", "-B", branch, from);
    for (const [file, content] of Object.entries(edits)) {
      mkdirSync(dirname(join(clone, file)), { recursive: true });
      if (content === null) rmSync(join(clone, file));
      else writeFileSync(join(clone, file), content);
    }
    await git("add", "-A");
    await git("commit", "-q", "-m", `Edit ${Object.keys(edits).join(", ")}`);
    return git("rev-parse", "HEAD");
  };
  const push = (branches, repo = fullName, user = owner) =>
    git("push", "-q", "--force", remoteOf(repo, user), ...[branches].flat());
  await git("init", "-q", "-b", "main");
  await commit("main", files, null);
  await push("main");
  // Gitea takes a repository for empty until it has worked through the first push.
  while ((await api("GET", "")).empty) await sleep(100);
  const pushers = ["owner", ...members.flatMap(([{ login }]) => (login === "veto" ? login : []))];
  if (isProtected) await api("POST", "/branch_protections", { ...PROTECTION, push_whitelist_usernames: pushers });

  const open = async (user, head, { base = "main", title = head } = {}) =>
    (await api("POST", "/pulls", { head, base, title }, user)).number;
  return {
    fullName,
    clone,
    remoteOf,
    address: `${url}/${fullName}.git`,
    api,
    git,
    commit,
    push,
    open,
    /** Opens a pull request for one new commit. */
    async propose(user, branch, edits, options = {}) {
      const head = await commit(branch, edits, options.base);
      await push(branch, fullName, options.pusher);
      return { head, number: await open(user, branch, options) };
    },
    say: (user, number, body) => api("POST", `/issues/${number}/comments`, { body }, user),
    comments: (number) => api("GET", `/issues/${number}/comments`),
    pull: (number) => api("GET", `/pulls/${number}`),
    status: async (head) =>
      (await api("GET", `/commits/${head}/status`)).statuses?.find(({ context }) => context === "veto"),
    /** Brings the local `main` up to date. */
    async fetchMain() {
      await git("checkout", "-q", "--detach");
      await git("fetch", "-q", remoteOf(fullName), "+main:main");
    },
  };
}
