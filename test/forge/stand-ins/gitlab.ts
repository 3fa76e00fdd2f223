import { z } from "zod";
import { Answer, createModel, refuse, serve } from "./model.ts";

const LEVELS = { admin: 40, write: 30, read: 20 };
const NOTES = { approves: "approved this merge request", rejects: "requested changes" };

const [text, flag] = [z.string().min(1), z.boolean().optional()];
const PAGED = { per_page: text, page: text.optional() };
const ORDERED = { ...PAGED, sort: z.enum(["asc", "desc"]), order_by: z.enum(["created_at", "updated_at"]).optional() };
const STATUS = {
  state: z.enum(["pending", "running", "success", "failed", "canceled", "skipped"]),
  ...{ name: text, description: text.max(255), target_url: text.max(255).optional(), ref: text.max(255).optional() },
};

/** GitLab, as far as Veto uses it, for the project owner/app. Each route lists the attributes that it takes, and refuses others. */
export async function startGitLab(folder, files) {
  const model = createModel(folder, files);
  const logins = Object.keys(model.roles);
  const showRequest = (pull) => ({
    ...{ iid: pull.number, draft: pull.draft, title: pull.branch, author: { username: pull.author }, sha: pull.head },
    ...{ target_branch: pull.base, source_branch: pull.branch, target_project_id: 1, source_project_id: 1 },
    ...{
      state: pull.state === "open" ? "opened" : pull.state,
      updated_at: model.updatedAt(pull),
      merge_commit_sha: pull.landedAs ?? null,
    },
  });
  const showNote = ({ author, ...note }) => ({ system: false, ...note, author: { username: author } });
  const notesOf = ({ comments, reviews }) =>
    [
      ...comments,
      ...reviews.map(({ id, author, stance, at }) => ({
        id,
        author,
        body: NOTES[stance],
        system: true,
        created_at: at,
        updated_at: at,
      })),
    ]
      .sort((one, other) => one.id - other.id)
      .map(showNote);
  const routes = [
    ["GET /user", {}, () => ({ username: "veto" })],
    [
      "GET /users",
      { username: text },
      ({ username }) => (logins.includes(username) ? [{ id: logins.indexOf(username) }] : []),
    ],
    [
      "GET ~",
      {},
      () => ({
        path_with_namespace: "owner/app",
        http_url_to_repo: `${server.url}/app.git`,
        default_branch: "main",
        visibility: "private",
      }),
    ],
    ["GET ~/members/all/:id", {}, (_, id) => ({ access_level: LEVELS[model.roles[logins[id]]] })],
    ["GET ~/hooks", PAGED, () => model.hooks.map(({ id, url }) => ({ id, url }))],
    [
      "POST ~/hooks",
      { url: text, token: text, push_events: flag, merge_requests_events: flag, note_events: flag },
      ({ url, token }) => ({ id: model.hooks.push({ ...model.tick(), url, secret: token }) }),
    ],
    [
      "DELETE ~/hooks/:id",
      {},
      (_, id) =>
        model.hooks.splice(
          model.hooks.findIndex((hook) => hook.id === Number(id)),
          1,
        ),
    ],
    [
      "GET ~/repository/branches/:id",
      {},
      (_, name) => ({
        commit: { id: model.tipOf(name) ?? refuse(404, "404 Branch Not Found") },
        protected: name === "main",
      }),
    ],
    [
      "GET ~/repository/commits/:id",
      {},
      (_, sha) => ({ parent_ids: model.git("log", "-1", "--format=%P", sha).match(/\w+/g) ?? [] }),
    ],
    [
      "GET ~/repository/tree",
      { ...PAGED, ref: text },
      // GitLab lists folders first.
      ({ ref }) =>
        [...model.git("ls-tree", "-z", ref).matchAll(/(\d+) \w+ (\w+)\t([^\0]*)/g)]
          .map(([, mode, id, name]) => ({ mode, id, name }))
          .sort((one, other) => one.mode - other.mode),
    ],
    [
      "GET ~/merge_requests",
      { ...ORDERED, state: z.literal("opened") },
      () => model.pulls.filter(({ state }) => state === "open").map(showRequest),
    ],
    ["GET ~/merge_requests/:id", {}, (_, iid) => showRequest(model.pull(iid))],
    [
      "GET ~/merge_requests/:id/versions",
      {},
      (_, iid) => {
        const { pushes, retargets, head } = model.pull(iid);
        return [...pushes, ...retargets]
          .map((move) => ({ head_commit_sha: move.head ?? head, created_at: move.at }))
          .reverse();
      },
    ],
    ["GET ~/merge_requests/:id/notes", ORDERED, (_, iid) => notesOf(model.pull(iid))],
    ["POST ~/merge_requests/:id/notes", { body: text }, ({ body }, iid) => showNote(model.say("veto", iid, body))],
    ["PUT ~/merge_requests/\\d+/notes/:id", { body: text }, ({ body }, id) => showNote(model.edit(id, body))],
    [
      "PUT ~/merge_requests/:id/merge",
      { sha: text, squash: flag },
      ({ sha, squash }, iid) => {
        if (sha !== model.pull(iid).head) refuse(409, "SHA does not match HEAD of source branch");
        return showRequest(model.merge(model.pull(iid), squash) ?? refuse(405, "405 Method Not Allowed"));
      },
    ],
    [
      "POST ~/statuses/:id",
      STATUS,
      ({ state, name }, head) => {
        if (state === "pending" && model.status(head)?.state === state)
          refuse(400, "Cannot transition status via :enqueue from :pending");
        return { id: model.statuses.push({ head, context: name, state: state === "failed" ? "failure" : state }) };
      },
    ],
  ];

  const server = await serve(model, ({ method, url, headers, body }) => {
    if (headers["private-token"] !== "secret") refuse(401, "401 Unauthorized");
    for (const [route, attributes, handle] of routes) {
      const pattern = route.replace(" ", " /api/v4").replace("~", "/projects/owner%2Fapp").replace(":id", "([^/]+)");
      const match = new RegExp(`^${pattern}$`).exec(`${method} ${url.pathname}`);
      if (!match) continue;
      const given = z.strictObject(attributes).parse({ ...Object.fromEntries(url.searchParams), ...body });
      return new Answer(method === "POST" ? 201 : 200, handle(given, decodeURIComponent(match[1])));
    }
    throw new Error("the stand-in has no such route");
  });
  return { ...model, ...server };
}
