// The stand-in's pipelines. A status joins the newest one for its commit and ref, or else makes one of its own.
import { refuse } from "./model.ts";

const FORK = 2;

export function gitlabPipelines(model) {
  const pipelines = [];
  const add = (fields) =>
    pipelines[pipelines.push({ id: pipelines.length + 1, project_id: 1, jobs: {}, ...fields }) - 1];
  const statusOf = ({ jobs }) =>
    ["failed", "pending"].find((state) => Object.values(jobs).some(({ status }) => status === state)) ?? "success";
  const show = ({ jobs, ...pipeline }) => ({ ...pipeline, status: statusOf({ jobs }) });
  const projectOf = (pull) => (pull.isFork ? FORK : 1);
  const ofPull = (pull) =>
    pipelines.filter(({ sha, project_id }) => sha === pull.head && project_id === projectOf(pull));
  const find = (project_id, sha, { ref, pipeline_id }) =>
    pipelines.findLast(
      (one) =>
        one.project_id === project_id &&
        one.sha === sha &&
        (ref ?? one.ref) === one.ref &&
        Number(pipeline_id ?? one.id) === one.id,
    );
  function post(project_id, sha, { name, state, description, target_url, ...where }) {
    const pipeline =
      find(project_id, sha, where) ?? add({ project_id, sha, ref: where.ref ?? "main", source: "external" });
    if (state === "pending" && pipeline.jobs[name]?.status === state) {
      refuse(400, "Cannot transition status via :enqueue from :pending");
    }
    const id = model.statuses.push({
      head: sha,
      context: name,
      state: state === "failed" ? "failure" : state,
      description,
    });
    pipeline.jobs[name] = { id, status: state, description, target_url };
    return { id };
  }
  return {
    post,
    list: (project_id, sha, { name, ...where }) => [find(project_id, sha, where)?.jobs[name] ?? []].flat(),
    ofPull: (pull) => ofPull(pull).map(show),
    /** The newest one decides whether a merge request may be merged. */
    head: (pull) => ofPull(pull).map(show).at(-1) ?? null,
    /** Starts the project's own pipeline, with one job in that state. */
    start(number, status) {
      const pull = model.pull(number);
      const ref = `refs/merge-requests/${number}/head`;
      return add({
        project_id: projectOf(pull),
        sha: pull.head,
        ref,
        source: "merge_request_event",
        jobs: { ci: { status } },
      });
    },
  };
}
