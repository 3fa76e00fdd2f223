// What the stand-ins for GitHub and GitLab share: a real git repository, served over HTTP, and pull requests in memory.
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import { answerWithGit } from "@veto/git/testing";
import { createRepository } from "../../support/repository.ts";
import { ROLES } from "../shop.ts";

/** So that every list of more than two items has pages. */
const PAGE_SIZE = 2;
const NO_RULE = { approvals: 0, checks: [], mergers: undefined, upToDate: false, bindsVeto: false, method: "merge" };

export class Answer {
  constructor(
    readonly status: number,
    readonly body: unknown,
    readonly headers = {},
  ) {}
}

export function refuse(status, message): never {
  throw new Answer(status, { message });
}

export function createModel(folder, files) {
  const repo = createRepository(files, join(folder, "app.git"));
  const git = (...args) => repo.git(...args).trim();
  const settings = {
    "http.receivepack": "true",
    "receive.denyCurrentBranch": "ignore",
    "uploadpack.allowFilter": "true",
  };
  for (const [name, value] of Object.entries(settings)) git("config", name, value);
  const contains = (tip, hash) => git("merge-base", tip, hash) === hash;
  let serial = 100;
  const tick = () => ({ id: ++serial, at: new Date(Date.UTC(2026, 0, 1, 0, 0, 2 * serial)).toISOString() });
  const model = {
    ...{ git, tick, path: repo.path, pulls: [], statuses: [], hooks: [] },
    roles: { ...ROLES },
    teams: { "acme/core": ["member"] },
    bots: ["helper"],
    /** The rule for `main`. With `bindsVeto`, its account may not push there. */
    rule: { ...NO_RULE },
    setRule: (rule) => void Object.assign(model.rule, NO_RULE, rule),
    /** Each request that was not git's, with its answer's status. */
    requests: [],
    readFile: (commit, path) => {
      if (git("ls-tree", commit, path) === "") refuse(404, "Not Found");
      return { content: btoa(repo.git("show", `${commit}:${path}`)) };
    },
    tipOf: (branch) => git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`) || undefined,
    pull: (number) => model.pulls[Number(number) - 1] ?? refuse(404, "Not Found"),
    branch: repo.branch,
    commitOnMain: repo.commit,
    /** A test may replace `request`, to act just before or after one, and may turn git off. */
    faults: { request: (_line, answer) => answer(), isGitDown: false },
    propose(branch, edits, { draft = false, base = "main", pusher = "author", author = "author" } = {}) {
      git("checkout", "-q", "-b", branch, base);
      const head = repo.commit(edits);
      git("checkout", "-q", "main");
      const lists = {
        comments: [],
        reviews: [],
        retargets: [],
        requested: [],
        pushes: [{ head, by: pusher, ...tick() }],
      };
      const number = model.pulls.length + 1;
      model.pulls.push({ number, branch, base, draft, head, author, state: "open", ...lists });
      return { number, head };
    },
    push(number, edits, by = "author") {
      const pull = model.pull(number);
      git("checkout", "-q", pull.branch);
      pull.head = repo.commit(edits);
      git("checkout", "-q", "main");
      pull.pushes.push({ head: pull.head, by, ...tick() });
      return pull.head;
    },
    retarget(number, base) {
      model.pull(number).base = base;
      model.pull(number).retargets.push(tick());
    },
    say(author, number, body) {
      const { id, at } = tick();
      const comment = { id, author, body, created_at: at, updated_at: at };
      model.pull(number).comments.push(comment);
      return comment;
    },
    edit(id, body) {
      const comment = model.pulls.flatMap(({ comments }) => comments).find((one) => one.id === Number(id));
      return Object.assign(comment ?? refuse(404, "Not Found"), { body, updated_at: tick().at });
    },
    review(author, number, stance) {
      model.pull(number).reviews.push({ author, stance, head: model.pull(number).head, ...tick() });
    },
    setStatus: (_login, head, context, state) => void model.statuses.push({ head, context, state, description: state }),
    status: (head, context = "veto") => model.statuses.findLast((one) => one.head === head && one.context === context),
    requestedReviews: (number) => model.pull(number).requested,
    isBehind: (pull) => model.rule.upToDate && !contains(pull.head, model.tipOf(pull.base)),
    lacksApprovals: (pull) => pull.reviews.filter(({ stance }) => stance === "approves").length < model.rule.approvals,
    merge(pull, isSquash) {
      git("merge", "-q", ...(isSquash ? ["--squash"] : ["--no-ff", "--no-commit"]), pull.head);
      git("commit", "-q", "-m", `Merge ${pull.branch}`);
      return Object.assign(pull, { state: "merged", landedAs: model.tipOf("main"), mergedAt: tick().at });
    },
    /** Both forges follow a push to a pull request's branch, and mark it as merged once its head is on its base. */
    afterPush() {
      git("reset", "-q", "--hard");
      for (const pull of model.pulls.filter(({ state }) => state === "open")) {
        const head = model.tipOf(pull.branch);
        if (head !== pull.head) pull.pushes.push({ head, by: "veto", ...tick() });
        pull.head = head;
        if (contains(model.tipOf(pull.base), head)) Object.assign(pull, { state: "merged", mergedAt: tick().at });
      }
    },
    updatedAt: (pull) =>
      [...pull.pushes, ...pull.reviews, ...pull.comments]
        .map((one) => one.at ?? one.updated_at)
        .sort()
        .at(-1),
  };
  return model;
}

/** `answer` gets each request that is not git's. What it throws, but for an Answer, is a broken rule and is kept in `violations`. */
export async function serve(model, answer, mayUseGit) {
  const violations = [];
  const server = createServer(async (request, response) => {
    if (request.url.startsWith("/app.git/")) {
      if (model.faults.isGitDown) return response.writeHead(503).end();
      const [, token] = atob(request.headers.authorization?.slice("Basic ".length) ?? "").split(":");
      const isPush = request.url.endsWith("git-receive-pack");
      if (!mayUseGit(token, isPush)) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
      if (isPush && request.method === "POST") return receivePush(model, request, response);
      return answerWithGit(dirname(model.path), request, response);
    }
    const url = new URL(request.url, `http://${request.headers.host}`);
    let result: Answer;
    try {
      const body = await json(request).catch(() => undefined);
      const { method, headers } = request;
      const answered = model.faults.request(`${method} ${url.pathname}`, () => answer({ method, url, headers, body }));
      result = paged(url, answered);
    } catch (error) {
      if (!(error instanceof Answer)) violations.push(`${request.method} ${request.url}: ${error.message}`);
      result = error instanceof Answer ? error : new Answer(500, { message: error.message });
    }
    model.requests.push({ line: `${request.method} ${url.pathname}`, status: result.status });
    response.writeHead(result.status, { "content-type": "application/json", ...result.headers });
    return response.end(result.status === 304 ? undefined : JSON.stringify(result.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, violations, stop: () => void server.close().closeAllConnections() };
}

/** A push is the request `PUSH BRANCH`. If a test refuses it after `answer`, the push takes place and its answer is lost. */
async function receivePush(model, request, response) {
  const body = await buffer(request);
  const [, branch] = /refs\/heads\/([^\0]+)/.exec(body.toString("latin1"));
  model.git("config", "receive.denyCurrentBranch", model.rule.bindsVeto ? "refuse" : "ignore");
  let [isWanted, failure] = [false, undefined];
  try {
    model.faults.request(`PUSH ${branch}`, () => (isWanted = true));
  } catch (error) {
    failure = error;
  }
  let answer = { status: failure?.status };
  if (isWanted) {
    const { url, method, headers } = request;
    const held = { writeHead: (status, fields) => ({ end: (text) => (answer = { status, fields, text }) }) };
    await answerWithGit(dirname(model.path), Object.assign(Readable.from([body]), { url, method, headers }), held);
    model.afterPush();
  }
  return failure
    ? response.writeHead(failure.status).end()
    : response.writeHead(answer.status, answer.fields).end(answer.text);
}

function paged(url, answer) {
  const { status, body } = answer;
  if (!Array.isArray(body) || !url.searchParams.has("per_page")) return answer;
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = page * PAGE_SIZE < body.length ? { link: `<${next}>; rel="next"` } : {};
  return new Answer(status, body.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), { ...answer.headers, ...headers });
}
