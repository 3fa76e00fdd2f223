import assert from "node:assert/strict";
import { generateKeyPairSync, verify } from "node:crypto";
import { checkRequest } from "./github-description.ts";
import { Answer, createModel, refuse, serve } from "./model.ts";

const REPO = "/repos/{owner}/{repo}";
const STATES = { approves: "APPROVED", rejects: "CHANGES_REQUESTED" };

/** GitHub, as far as Veto uses it, for the private repository owner/app. It knows a token, and an App. */
export async function startGitHub(folder, files) {
  const model = createModel(folder, files);
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const [checkRuns, minted] = [[], new Map()];
  const repo = { full_name: "owner/app" };
  const settings = { allow_merge_commit: true };
  const showPull = (pull) => ({
    ...{ number: pull.number, draft: pull.draft, title: pull.branch, user: { login: pull.author } },
    ...{
      head: { ref: pull.branch, sha: pull.head, repo },
      base: { ref: pull.base, sha: model.tipOf(pull.base), repo },
    },
    ...{
      state: pull.state === "open" ? "open" : "closed",
      updated_at: model.updatedAt(pull),
      merged_at: pull.mergedAt ?? null,
    },
  });
  const showComment = ({ author, ...comment }) => ({ ...comment, user: { login: author } });
  const routes = {
    "GET /user": () => ({ login: "veto" }),
    "GET /app": () => ({ slug: "veto" }),
    "POST /app/installations/{installation_id}/access_tokens": (_, body) => {
      const token = `ghs_${model.tick().id}`;
      minted.set(token, body?.permissions ? body : "all");
      return { token, expires_at: new Date(Date.now() + 3_600_000).toISOString() };
    },
    "GET ~/installation": () => ({ id: 7 }),
    "GET ~": () => ({
      ...repo,
      ...settings,
      clone_url: `${server.url}/app.git`,
      default_branch: "main",
      private: true,
    }),
    "GET ~/hooks": () => model.hooks.map(({ id, url }) => ({ id, config: { url } })),
    "POST ~/hooks": (_, { config }) => void model.hooks.push({ ...model.tick(), ...config }),
    "DELETE ~/hooks/{hook_id}": ({ hook_id }) =>
      void model.hooks.splice(
        model.hooks.findIndex(({ id }) => id === Number(hook_id)),
        1,
      ),
    "GET ~/collaborators/{username}/permission": ({ username }) => ({
      permission: model.roles[username] ?? refuse(404, "Not Found"),
    }),
    "GET ~/branches/{branch}": ({ branch }) => ({
      commit: { sha: model.tipOf(branch) ?? refuse(404, "Branch not found") },
      protected: branch === "main",
    }),
    "GET ~/git/commits/{commit_sha}": ({ commit_sha }) => {
      const [tree, ...parents] = model.git("log", "-1", "--format=%T %P", commit_sha).split(" ");
      return { tree: { sha: tree }, parents: parents.map((sha) => ({ sha })) };
    },
    "GET ~/git/matching-refs/{ref}": ({ ref }) =>
      [...model.git("for-each-ref", `refs/${ref}`).matchAll(/^(\w+) commit\t(.*)$/gm)].map(([, sha, name]) => ({
        ref: name,
        object: { sha },
      })),
    "GET ~/activity": ({ ref }) =>
      model.pulls
        .find(({ branch }) => `refs/heads/${branch}` === ref)
        .pushes.map(({ head, at }) => ({ after: head, timestamp: at }))
        .reverse(),
    "GET ~/pulls": () => model.pulls.filter(({ state }) => state === "open").map(showPull),
    "GET ~/pulls/{pull_number}": ({ pull_number }) => {
      const pull = model.pull(pull_number);
      return { ...showPull(pull), ...(pull.landedAs && { merge_commit_sha: pull.landedAs }) };
    },
    "GET ~/pulls/{pull_number}/reviews": ({ pull_number }) =>
      model.pull(pull_number).reviews.map(({ author, stance, head }) => ({
        user: { login: author },
        state: STATES[stance],
        commit_id: head,
        body: "",
      })),
    "PUT ~/pulls/{pull_number}/merge": ({ pull_number }, { sha, merge_method }) => {
      const pull = model.pull(pull_number);
      if (sha !== pull.head) refuse(409, "Head branch was modified. Review and try the merge again.");
      if (!model.merge(pull, merge_method === "squash")) refuse(405, 'Required status check "veto" is expected.');
      return { sha: pull.landedAs, merged: true };
    },
    "GET ~/issues/{issue_number}/events": ({ issue_number }) =>
      model.pull(issue_number).retargets.map(({ at }) => ({ event: "base_ref_changed", created_at: at })),
    "GET ~/issues/{issue_number}/comments": ({ issue_number }) => model.pull(issue_number).comments.map(showComment),
    "POST ~/issues/{issue_number}/comments": ({ issue_number }, { body }, login) =>
      showComment(model.say(login, issue_number, body)),
    "PATCH ~/issues/comments/{comment_id}": ({ comment_id }, { body }) => showComment(model.edit(comment_id, body)),
    "POST ~/statuses/{sha}": ({ sha }, status) => void model.statuses.push({ head: sha, ...status }),
    "POST ~/check-runs": (_, run, login) => ({
      id: login === "veto[bot]" ? checkRuns.push(run) : refuse(403, "You must authenticate via a GitHub App."),
    }),
    "PATCH ~/check-runs/{check_run_id}": ({ check_run_id }, { output }) =>
      void checkRuns[check_run_id - 1].output.annotations.push(...output.annotations),
  };

  function loginOf({ authorization = "" }, template) {
    const [scheme, token] = authorization.split(" ");
    if (/^\/app|installation$/.test(template)) {
      const [header, claims, signature] = token.split(".");
      assert(
        scheme === "bearer" &&
          verify("sha256", Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, "base64url")),
      );
      return undefined;
    }
    return token === "secret" ? "veto" : minted.get(token) === "all" ? "veto[bot]" : refuse(401, "Bad credentials");
  }

  function answer({ method, url, headers, body }) {
    for (const [route, handle] of Object.entries(routes)) {
      const [verb, template] = route.replace("~", REPO).split(" ");
      const pattern = template.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${name === "ref" ? ".+" : "[^/]+"})`);
      const match = verb === method && new RegExp(`^/api/v3${pattern}$`).exec(url.pathname);
      if (!match) continue;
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
      return new Answer(status, result ?? {});
    }
    throw new Error("the stand-in has no such route");
  }

  const server = await serve(model, answer, (token) => minted.get(token)?.permissions?.contents === "read");
  const app = { app_id: 1, private_key: privateKey.export({ type: "pkcs1", format: "pem" }) };
  return { ...model, ...server, checkRuns, minted, app, settings };
}
