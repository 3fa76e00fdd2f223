import { z } from "zod";
import { gitlabPipelines } from "./gitlab-pipelines.ts";
import { Answer, createModel, refuse, serve } from "./model.ts";

const LEVELS = { admin: 40, write: 30, read: 20 };
const NOTES = { approves: "approved this merge request", rejects: "requested changes" };

const [text, flag, number] = [z.string().min(1), z.boolean().optional(), z.coerce.number()];
const PAGED = { per_page: text, page: text.optional() };
const ORDERED = { ...PAGED, sort: z.enum(["asc", "desc"]), order_by: z.enum(["created_at", "updated_at"]).optional() };
const WHERE = { name: text, ref: text.max(255).optional(), pipeline_id: number.optional() };
const STATUS = {
  state: z.enum(["pending", "running", "success", "failed", "canceled", "skipped"]),
  ...{ ...WHERE, description: text.max(255), target_url: text.max(255).optional() },
};
const HOOK = {
  url: text,
  token: text,
  push_events: flag,
  merge_requests_events: flag,
  note_events: flag,
  pipeline_events: flag,
};

/** GitLab, as far as Veto uses it, for the project owner/app. Each route lists the attributes that it takes, and refuses others. */
export async function startGitLab(folder, files) {
  const model = createModel(folder, files);
  const pipelines = gitlabPipelines(model);
  const { rule } = model;
  const logins = ["", ...Object.keys(model.roles)];
  const settings = { only_allow_merge_if_pipeline_succeeds: false, merge_trains_enabled: false };
  const quirks = { takesLoopbackHooks: false, mayWriteToFork: true };
  const protections = [];
  const byLevel = (access_level) => [
    { access_level, access_level_description: access_level ? "Maintainers" : "No one" },
  ];
  const byUser = (login) => ({ access_level: 40, access_level_description: login, user_id: logins.indexOf(login) });
  function mergeStatus(pull) {
    const needsPipeline = settings.only_allow_merge_if_pipeline_succeeds || rule.checks.length > 0;
    if (needsPipeline && pipelines.head(pull)?.status !== "success") return "ci_must_pass";
    if (model.lacksApprovals(pull)) return "not_approved";
    return model.isBehind(pull) ? "need_rebase" : "mergeable";
  }
  const showRequest = (pull) => ({
    ...{ iid: pull.number, draft: pull.draft, title: pull.branch, author: { username: pull.author }, sha: pull.head },
    ...{
      target_branch: pull.base,
      source_branch: pull.branch,
      target_project_id: 1,
      source_project_id: pull.isFork ? 2 : 1,
    },
    ...{ state: pull.state === "open" ? "opened" : pull.state, merge_commit_sha: pull.landedAs ?? null },
    updated_at: model.updatedAt(pull),
  });
  const showNote = ({ author, ...note }) => ({ system: false, ...note, author: { username: author } });
  const systemNote = ({ id, at }, author, body) => ({ id, author, body, system: true, created_at: at, updated_at: at });
  const notesOf = ({ comments, reviews, pushes }) =>
    [
      ...comments,
      ...reviews.map((review) => systemNote(review, review.author, NOTES[review.stance])),
      ...pushes.slice(1).map((push) => systemNote(push, push.by, "added 1 commit")),
    ]
      .sort((one, other) => one.id - other.id)
      .map(showNote);
  const projectId = (path) => {
    const id = path === "owner/app" ? 1 : Number(path);
    return id === 1 || quirks.mayWriteToFork ? id : refuse(403, "403 Forbidden");
  };
  const routes = [
    ["GET /user", {}, () => ({ username: "veto", id: logins.indexOf("veto") })],
    [
      "GET /users",
      { username: text },
      ({ username }) => (logins.includes(username) ? [{ id: logins.indexOf(username) }] : []),
    ],
    ["GET /users/:id", {}, (_, id) => ({ bot: model.bots.includes(logins[id]) })],
    [
      "GET /groups/owner/projects",
      {
        ...PAGED,
        archived: z.literal("false"),
        simple: text,
        include_subgroups: text,
        with_shared: z.literal("false"),
      },
      () => [{ path_with_namespace: "owner/app" }],
    ],
    [
      "GET /groups/:id/members/:id",
      {},
      (_, group, id) =>
        model.teams[group]?.includes(logins[id]) ? { access_level: 30 } : refuse(404, "404 Not found"),
    ],
    [
      "GET ~",
      {},
      () => ({
        ...{ path_with_namespace: "owner/app", http_url_to_repo: `${server.url}/app.git` },
        ...{ default_branch: "main", visibility: "private", ...settings },
        merge_method: rule.upToDate || rule.method === "rebase" ? "ff" : "merge",
        squash_option: rule.method === "squash" ? "always" : "default_off",
      }),
    ],
    [
      "PUT ~",
      { only_allow_merge_if_pipeline_succeeds: flag, allow_merge_on_skipped_pipeline: flag },
      (given) => Object.assign(settings, given),
    ],
    [
      "GET ~/protected_branches",
      PAGED,
      () =>
        rule.mergers
          ? [{ name: "ma*", push_access_levels: byLevel(0), merge_access_levels: rule.mergers.map(byUser) }]
          : protections,
    ],
    [
      "POST ~/protected_branches",
      { name: text, push_access_level: number, merge_access_level: number },
      ({ name, push_access_level: push, merge_access_level: merge }) => ({
        id: protections.push({ name, push_access_levels: byLevel(push), merge_access_levels: byLevel(merge) }),
      }),
    ],
    ["GET ~/members/all/:id", {}, (_, id) => ({ access_level: LEVELS[model.roles[logins[id]]] })],
    ["GET ~/hooks", PAGED, () => model.hooks.map(({ id, url, alert_status }) => ({ id, url, alert_status }))],
    [
      "POST ~/hooks",
      HOOK,
      ({ url, token }) => {
        if (url.includes("127.0.0.1") && !quirks.takesLoopbackHooks)
          throw new Answer(422, { error: "Invalid url given" });
        return { id: model.hooks.push({ ...model.tick(), url, secret: token, alert_status: "executable" }) };
      },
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
      "GET /projects/1/events",
      { ...PAGED, action: z.literal("pushed") },
      () =>
        model.pulls
          .flatMap(({ branch: ref, pushes }) =>
            pushes.map(({ by }, at) => ({
              author_username: by,
              push_data: { ref, action: at === 0 ? "created" : "pushed" },
            })),
          )
          .reverse(),
    ],
    [
      "GET ~/repository/branches/:id",
      {},
      (_, name) => ({
        commit: { id: model.tipOf(name) ?? refuse(404, "404 Branch Not Found") },
        ...{ protected: name === "main", can_push: name !== "main" || !rule.bindsVeto },
      }),
    ],
    ["GET ~/repository/files/:id", { ref: text }, ({ ref }, path) => model.readFile(ref, path)],
    [
      "GET ~/merge_requests",
      { ...ORDERED, state: z.literal("opened") },
      () => model.pulls.filter(({ state }) => state === "open").map(showRequest),
    ],
    [
      "GET ~/merge_requests/:id",
      {},
      (_, iid) => {
        const pull = model.pull(iid);
        const reviewers = pull.requested.map((login) => ({ id: logins.indexOf(login) }));
        return {
          ...showRequest(pull),
          reviewers,
          detailed_merge_status: mergeStatus(pull),
          head_pipeline: pipelines.head(pull),
        };
      },
    ],
    [
      "PUT ~/merge_requests/:id",
      { target_branch: text.optional(), reviewer_ids: z.array(number).optional() },
      ({ target_branch, reviewer_ids }, iid) => {
        if (target_branch) model.retarget(iid, target_branch);
        if (reviewer_ids) model.pull(iid).requested = reviewer_ids.map((id) => logins[id]);
        return showRequest(model.pull(iid));
      },
    ],
    ["GET ~/merge_requests/:id/pipelines", {}, (_, iid) => pipelines.ofPull(model.pull(iid))],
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
        const pull = model.pull(iid);
        if (mergeStatus(pull) !== "mergeable") refuse(405, "405 Method Not Allowed");
        if (sha !== pull.head) refuse(409, "SHA does not match HEAD of source branch");
        return showRequest(model.merge(pull, squash));
      },
    ],
    [
      "POST /projects/:id/statuses/:id",
      STATUS,
      (given, project, sha) => pipelines.post(projectId(project), sha, given),
    ],
    [
      "GET /projects/:id/repository/commits/:id/statuses",
      { ...PAGED, ...WHERE },
      (given, project, sha) => pipelines.list(projectId(project), sha, given),
    ],
  ];

  function answer({ method, url, headers, body }) {
    if (headers.authorization !== "Bearer secret") refuse(401, "401 Unauthorized");
    for (const [route, attributes, handle] of routes) {
      const pattern = route.replace(" ", " /api/v4").replace("~", "/projects/owner%2Fapp").replaceAll(":id", "([^/]+)");
      const match = new RegExp(`^${pattern}$`).exec(`${method} ${url.pathname}`);
      if (!match) continue;
      const given = z.strictObject(attributes).parse({ ...Object.fromEntries(url.searchParams), ...body });
      return new Answer(method === "POST" ? 201 : 200, handle(given, ...match.slice(1).map(decodeURIComponent)));
    }
    throw new Error("the stand-in has no such route");
  }

  const server = await serve(model, answer, (token, isPush) => !isPush || token === "secret");
  const setStatus = (_login, sha, name, state) => void pipelines.post(1, sha, { name, state, description: state });
  return { ...model, ...server, settings, quirks, pipelines, setStatus };
}
