// What the stand-ins for GitHub and GitLab share: a real git repository, served over HTTP, and pull requests in memory.
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { answerWithGit } from "@veto/git/testing";
import { createRepository } from "../../support/repository.ts";

/** So that every list of more than two items has pages. */
const PAGE_SIZE = 2;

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
  let serial = 100;
  const tick = () => ({ id: ++serial, at: new Date(Date.UTC(2026, 0, 1, 0, 0, 2 * serial)).toISOString() });
  const model = {
    ...{ git, tick, path: repo.path, pulls: [], statuses: [], hooks: [] },
    roles: { veto: "admin", author: "write", lead: "write", reader: "read" },
    tipOf: (branch) => git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`) || undefined,
    pull: (number) => model.pulls[Number(number) - 1] ?? refuse(404, "Not Found"),
    branch: repo.branch,
    commitOnMain: repo.commit,
    /** A test may replace `request`, to act just before or after one, and may turn git off. */
    faults: { request: (_line, answer) => answer(), isGitDown: false },
    propose(branch, edits, { draft = false } = {}) {
      const head = repo.branch(branch, edits);
      const lists = { comments: [], reviews: [], retargets: [], pushes: [{ head, ...tick() }] };
      const number = model.pulls.length + 1;
      model.pulls.push({ number, branch, base: "main", draft, head, author: "author", state: "open", ...lists });
      return { number, head };
    },
    push(number, edits) {
      const pull = model.pull(number);
      git("checkout", "-q", pull.branch);
      pull.head = repo.commit(edits);
      git("checkout", "-q", "main");
      pull.pushes.push({ head: pull.head, ...tick() });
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
    status: (head) => model.statuses.findLast((status) => status.head === head),
    /** The branch is protected: it takes the status `veto`. */
    merge(pull, isSquash) {
      if (pull.state !== "open" || model.status(pull.head)?.state !== "success") return undefined;
      git("merge", "-q", ...(isSquash ? ["--squash"] : ["--no-ff", "--no-commit"]), pull.head);
      git("commit", "-q", "-m", `Merge ${pull.branch}`);
      return Object.assign(pull, { state: "merged", landedAs: model.tipOf("main"), mergedAt: tick().at });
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
export async function serve(model, answer, mayFetch = (_token) => true) {
  const violations = [];
  const server = createServer(async (request, response) => {
    if (request.url.startsWith("/app.git/")) {
      if (model.faults.isGitDown) return response.writeHead(503).end();
      const [, token] = atob(request.headers.authorization?.slice("Basic ".length) ?? "").split(":");
      if (mayFetch(token)) return answerWithGit(dirname(model.path), request, response);
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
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
    response.writeHead(result.status, { "content-type": "application/json", ...result.headers });
    return response.end(JSON.stringify(result.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, violations, stop: () => void server.close().closeAllConnections() };
}

function paged(url, answer) {
  const { status, body } = answer;
  if (!Array.isArray(body) || !url.searchParams.has("per_page")) return answer;
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = page * PAGE_SIZE < body.length ? { link: `<${next}>; rel="next"` } : {};
  return new Answer(status, body.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), headers);
}
