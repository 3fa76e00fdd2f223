import assert from "node:assert/strict";
import { createHmac, generateKeyPairSync, verify } from "node:crypto";
import { sha256 } from "@veto/core";
import { checkRequest } from "./github-description.ts";
import { githubRules } from "./github-rules.ts";
import { Answer, createModel, refuse, serve } from "./model.ts";

const REPO = "/repos/{owner}/{repo}";
const STATES = { approves: "APPROVED", rejects: "CHANGES_REQUESTED" };
const INSTALLATIONS = { owner: 7, other: 8 };
const MOST_STATUSES = 1000;
const WRONG_CLOCK = "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued.";

/** GitHub, as far as Veto uses it, for the private repository owner/app. It knows a token, and an App. */
export async function startGitHub(folder, files) {
  const model = createModel(folder, files);
  const rules = githubRules(model);
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const [checkRuns, minted] = [[], new Map()];
  const repo = { full_name: "owner/app" };
  /** `spent` are the installations whose rate limit is used up. `epoch` changes every ETag, as a new token does. */
  const quirks = { takesLoopbackHooks: false, spent: [], epoch: 0, clockBehindS: 0 };
  const showPull = (pull) => ({
    ...{ number: pull.number, draft: pull.draft, title: pull.branch, user: { login: pull.author } },
    head: { ref: pull.branch, sha: pull.head, repo },
    base: { ref: pull.base, sha: pull.pushes[0].head, repo },
    state: pull.state === "open" ? "open" : "closed",
    ...{ updated_at: model.updatedAt(pull), merged_at: pull.mergedAt ?? null },
  });
  const showComment = ({ author, ...comment }) => ({ ...comment, user: { login: author } });
  const showRepositories = () => [repo, { full_name: "owner/old", archived: true }, { full_name: "other/app" }];
  function merge({ pull_number }, { sha, merge_method }, login) {
    const pull = model.pull(pull_number);
    if (sha !== pull.head) refuse(409, "Head branch was modified. Review and try the merge again.");
    // Classic protection exempts an administrator, unless it says otherwise.
    const isExempt = login === "veto" && !model.rule.bindsVeto;
    if (!isExempt && rules.mergeableState(pull) !== "clean") refuse(405, 'Required status check "veto" is expected.');
    model.merge(pull, merge_method === "squash");
  }
  const routes = {
    ...rules.routes,
    "GET /user": () => ({ login: "veto", id: 1 }),
    "GET /user/repos": showRepositories,
    "GET /installation/repositories": () => ({ total_count: 3, repositories: showRepositories() }),
    "GET /users/{username}": ({ username }) =>
      username === "Copilot" ? refuse(404, "Not Found") : { type: isApp(username) ? "Bot" : "User" },
    "GET /users/{username}/installation": ({ username }) => ({ id: INSTALLATIONS[username] }),
    "GET /orgs/{org}/teams/{team_slug}/memberships/{username}": ({ org, team_slug, username }) =>
      model.teams[`${org}/${team_slug}`]?.includes(username) ? { state: "active" } : refuse(404, "Not Found"),
    "GET /app": () => ({ slug: "veto" }),
    "POST /app/installations/{installation_id}/access_tokens": ({ installation_id }, body) => {
      const token = `ghs_${installation_id}_${model.tick().id}`;
      minted.set(token, body?.permissions ? body : "all");
      return { token, expires_at: new Date(Date.now() + 3_600_000).toISOString() };
    },
    "GET ~/installation": ({ owner }) => ({ id: INSTALLATIONS[owner] }),
    "GET ~": () => ({
      ...{ ...repo, clone_url: `${server.url}/app.git`, default_branch: "main", private: true },
      ...{ allow_merge_commit: model.rule.method === "merge", allow_squash_merge: model.rule.method !== "rebase" },
    }),
    "GET ~/hooks": () => model.hooks.map(({ id, url }) => ({ id, config: { url } })),
    "POST ~/hooks": (_, { config }) => {
      if (config.url.includes("127.0.0.1") && !quirks.takesLoopbackHooks) {
        const message =
          "Sorry, the URL host 127.0.0.1 is not supported because it isn't reachable over the public Internet";
        throw new Answer(422, {
          message: "Validation Failed",
          errors: [{ resource: "Hook", code: "custom", message }],
        });
      }
      model.hooks.push({ ...model.tick(), ...config });
    },
    "DELETE ~/hooks/{hook_id}": ({ hook_id }) =>
      void model.hooks.splice(
        model.hooks.findIndex(({ id }) => id === Number(hook_id)),
        1,
      ),
    "GET ~/collaborators/{username}/permission": ({ username }) => {
      if (username.endsWith("[bot]")) return { permission: "none" };
      if (username === "maintainer") return { permission: "write", role_name: "maintain" };
      return { permission: model.roles[username] ?? refuse(404, "Not Found") };
    },
    "GET ~/contents/{path}": ({ path, ref }) => model.readFile(ref, path),
    "GET ~/git/matching-refs/{ref}": ({ ref }) =>
      [...model.git("for-each-ref", `refs/${ref}`).matchAll(/^(\w+) commit\t(.*)$/gm)].map(([, sha, name]) => ({
        ref: name,
        object: { sha },
      })),
    "GET ~/activity": ({ ref }) =>
      model.pulls
        .find(({ branch }) => `refs/heads/${branch}` === ref)
        .pushes.map(({ head, at, by }, index) => ({
          ...{ after: head, timestamp: at, actor: { login: by } },
          activity_type: index === 0 ? "branch_creation" : "push",
        }))
        .reverse(),
    "GET ~/pulls": () => model.pulls.filter(({ state }) => state === "open").map(showPull),
    "GET ~/pulls/{pull_number}": ({ pull_number }) => {
      const pull = model.pull(pull_number);
      const more = {
        ...(pull.landedAs && { merge_commit_sha: pull.landedAs }),
        ...(pull.isInStack && { stack: { number: 1 } }),
      };
      return { ...showPull(pull), mergeable_state: rules.mergeableState(pull), ...more };
    },
    "PATCH ~/pulls/{pull_number}": ({ pull_number }, { base }) => model.retarget(pull_number, base),
    "GET ~/pulls/{pull_number}/commits": ({ pull_number }) =>
      model.pull(pull_number).pushes.map(({ head }) => ({ sha: head, author: null, committer: null })),
    "GET ~/pulls/{pull_number}/reviews": ({ pull_number }) =>
      model.pull(pull_number).reviews.map(({ id, author, stance, head }) => ({
        ...{ id, user: { login: author } },
        ...{ state: STATES[stance], commit_id: head, body: "" },
      })),
    "POST ~/pulls/{pull_number}/requested_reviewers": ({ pull_number }, { reviewers = [], team_reviewers = [] }) =>
      void model.pull(pull_number).requested.push(...reviewers, ...team_reviewers),
    "PUT ~/pulls/{pull_number}/merge": (given, ...rest) =>
      model.pull(given.pull_number).isInStack
        ? refuse(405, "Stacked pull requests are not supported")
        : merge(given, ...rest),
    "PUT ~/pulls/{pull_number}/merge-async": merge,
    "GET ~/issues/{issue_number}/events": ({ issue_number }) =>
      model.pull(issue_number).retargets.map(({ at }) => ({ event: "base_ref_changed", created_at: at })),
    "GET ~/issues/{issue_number}/comments": ({ issue_number }) => model.pull(issue_number).comments.map(showComment),
    "POST ~/issues/{issue_number}/comments": ({ issue_number }, { body }, login) =>
      showComment(model.say(login, issue_number, body)),
    "PATCH ~/issues/comments/{comment_id}": ({ comment_id }, { body }) => showComment(model.edit(comment_id, body)),
    "GET ~/commits/{ref}/check-runs": () => ({ check_runs: [] }),
    "GET ~/commits/{ref}/status": ({ ref }) => {
      const own = model.statuses.filter(({ head }) => head === ref);
      return { statuses: [...new Map(own.map(({ head, ...status }) => [status.context, status])).values()] };
    },
    "POST ~/statuses/{sha}": ({ sha }, status) => {
      if (model.statuses.filter(({ head }) => head === sha).length >= MOST_STATUSES) refuse(422, "Validation Failed");
      model.statuses.push({ head: sha, ...status });
    },
    "POST ~/check-runs": (_, run, login) => ({
      id: login === "veto[bot]" ? checkRuns.push(run) : refuse(403, "You must authenticate via a GitHub App."),
    }),
    "PATCH ~/check-runs/{check_run_id}": ({ check_run_id }, { output }) =>
      void checkRuns[check_run_id - 1].output.annotations.push(...output.annotations),
  };

  function isApp(login) {
    return login.endsWith("[bot]") || model.bots.includes(login);
  }

  function loginOf({ authorization = "" }, template) {
    const [scheme, token] = authorization.split(" ");
    if (/^\/app|\}\/installation$/.test(template)) {
      const [header, claims, signature] = token.split(".");
      const isSigned = verify(
        "sha256",
        Buffer.from(`${header}.${claims}`),
        publicKey,
        Buffer.from(signature, "base64url"),
      );
      assert(scheme === "bearer" && isSigned);
      const nowMs = Date.now() - quirks.clockBehindS * 1000;
      if (JSON.parse(Buffer.from(claims, "base64url")).iat * 1000 <= nowMs) return undefined;
      throw new Answer(401, { message: WRONG_CLOCK }, { date: new Date(nowMs).toUTCString() });
    }
    if (quirks.spent.some((id) => token.startsWith(`ghs_${id}_`))) {
      const headers = {
        "x-ratelimit-remaining": "0",
        "x-ratelimit-reset": String(Math.ceil(Date.now() / 1000) + 3600),
      };
      throw new Answer(403, { message: "API rate limit exceeded for installation" }, headers);
    }
    return token === "secret" ? "veto" : minted.get(token) === "all" ? "veto[bot]" : refuse(401, "Bad credentials");
  }

  function answer({ method, url, headers, body }) {
    for (const [route, handle] of Object.entries(routes)) {
      const [verb, template] = route.replace("~", REPO).split(" ");
      const isPath = (name) => name === "path" || template.endsWith(`refs/{${name}}`);
      const pattern = template.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${isPath(name) ? ".+" : "[^/]+"})`);
      const match = verb === method && new RegExp(`^/api/v3${pattern}$`).exec(url.pathname);
      if (!match) continue;
      assert.equal(headers["x-github-api-version"], "2022-11-28");
      const inPath = Object.fromEntries(
        Object.entries(match.groups ?? {}).map(([name, text]) => [name, decodeURIComponent(text)]),
      );
      const { status, checkAnswer } = checkRequest(method, template, {
        inPath,
        query: url.searchParams,
        body: body ?? (method === "POST" ? {} : undefined),
      });
      const result = handle({ ...inPath, ...Object.fromEntries(url.searchParams) }, body, loginOf(headers, template));
      checkAnswer(result);
      if (method !== "GET") return new Answer(status, result ?? {});
      // An answer of 304 does not count against the rate limit.
      const etag = `"${sha256(JSON.stringify([quirks.epoch, headers.authorization, url.search, result]))}"`;
      return headers["if-none-match"] === etag ? new Answer(304, undefined) : new Answer(status, result, { etag });
    }
    throw new Error("the stand-in has no such route");
  }

  /** Sends a webhook, as GitHub would. */
  async function deliver(payload) {
    const [{ url, secret }] = model.hooks;
    const body = JSON.stringify({ repository: repo, sender: { login: "author" }, ...payload });
    const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
    assert.equal((await fetch(url, { method: "POST", headers, body })).status, 202);
  }

  const mayWrite = (token) => token === "secret" || minted.get(token) === "all";
  const server = await serve(model, answer, (token, isPush) => mayWrite(token) || (!isPush && minted.has(token)));
  const app = { app_id: 1, private_key: privateKey.export({ type: "pkcs1", format: "pem" }) };
  return { ...model, ...server, checkRuns, minted, app, quirks, deliver, rulesets: rules.rulesets };
}
