import { z } from "zod";
import type { Gate, Pull } from "../contract.ts";
import { branchSchema } from "./answers.ts";
import { type GitLabClient, PAGED, read } from "./client.ts";
import { findUserId, isInGroup, LEVELS, readAccessLevel } from "./members.ts";

const UNDER_WAY = ["created", "waiting_for_resource", "preparing", "pending", "running"];

const settingsSchema = z.object({
  merge_method: z.string().default("merge"),
  squash_option: z.string().optional(),
  merge_trains_enabled: z.boolean().nullish(),
  automatic_rebase_enabled: z.boolean().nullish(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
  allow_merge_on_skipped_pipeline: z.boolean().nullish(),
});

const grantSchema = z.object({
  access_level: z.int().nullish(),
  access_level_description: z.string(),
  user_id: z.int().nullish(),
  group_id: z.int().nullish(),
  deploy_key_id: z.int().nullish(),
});
type Grant = z.infer<typeof grantSchema>;

const rulesSchema = z.array(
  z.object({ name: z.string(), push_access_levels: z.array(grantSchema), merge_access_levels: z.array(grantSchema) }),
);
const pipelinesSchema = z.array(z.object({ id: z.int(), sha: z.string(), status: z.string(), source: z.string() }));

export function gitlabGate(api: GitLabClient, project: string, ownId: () => Promise<number>): Gate {
  const readSettings = () => read(settingsSchema, api.Projects.show(project));
  /** Of several rules that match, the most permissive holds. */
  async function readRules(branch: string): Promise<z.output<typeof rulesSchema>> {
    const all = await read(rulesSchema, api.ProtectedBranches.all(project, PAGED));
    const pattern = (name: string): string => name.replace(/[.+?^$(){}|[\]\\]/g, "\\$&").replaceAll("*", ".*");
    return all.filter(({ name }) => new RegExp(`^${pattern(name)}$`).test(branch));
  }
  async function toOthers(grants: Grant[]): Promise<Grant[]> {
    const own = await ownId();
    const isToSomeone = (grant: Grant): boolean => grant.access_level !== LEVELS.none || !isByRole(grant);
    return grants.filter((grant) => grant.user_id !== own && isToSomeone(grant));
  }
  async function isGranted(grant: Grant, userId: number): Promise<boolean> {
    if (grant.group_id) return isInGroup(api, userId, grant.group_id);
    if (!isByRole(grant)) return grant.user_id === userId;
    return (await readAccessLevel(api, project, userId)) >= (grant.access_level ?? Infinity);
  }
  /** A pipeline that Veto's status made can hide the project's own from GitLab. */
  async function hasHiddenPipeline({ number, head }: Pull): Promise<boolean> {
    if (!(await readSettings()).only_allow_merge_if_pipeline_succeeds) return false;
    const all = await read(pipelinesSchema, api.MergeRequests.allPipelines(project, number));
    const [last] = all.toSorted((one, other) => other.id - one.id).filter(({ source }) => source !== "external");
    return last?.sha === head && last.status !== "success";
  }

  return {
    async refusal(login, branch) {
      if ((await readSettings()).merge_trains_enabled) return "the project uses merge trains; add it to the train";
      const rules = await readRules(branch);
      const all = rules.flatMap((rule) => rule.merge_access_levels);
      const [grants, own] = [await toOthers(all), await ownId()];
      // A list of Veto alone says how to merge, and not who may ask for it.
      const isVetoAlone = grants.length === 0 && all.some(({ user_id }) => user_id === own);
      if (rules.length === 0 || isVetoAlone) return undefined;
      const userId = await findUserId(api, login);
      for (const grant of grants) if (userId !== undefined && (await isGranted(grant, userId))) return undefined;
      return `the branch's rule lets only these merge: ${describeGrants(grants) || "nobody"}`;
    },
    async obstacle(pull, { isUpToDate }) {
      const schema = z.object({ detailed_merge_status: z.string() });
      const { detailed_merge_status: status } = await read(schema, api.MergeRequests.show(project, pull.number));
      if (status !== "mergeable" && (status !== "need_rebase" || isUpToDate))
        return `GitLab's merge status is ${status}`;
      return (await hasHiddenPipeline(pull)) ? "the project's own pipeline has not passed" : undefined;
    },
    async isBeingChecked({ number }) {
      const schema = z.object({ head_pipeline: z.object({ status: z.string() }).nullish() });
      const { head_pipeline } = await read(schema, api.MergeRequests.show(project, number));
      return UNDER_WAY.includes(head_pipeline?.status ?? "");
    },
    async ways(branch) {
      const { merge_method, squash_option, automatic_rebase_enabled } = await readSettings();
      const isLinear = merge_method !== "merge";
      const isSquashed = squash_option === "always" || squash_option === "default_on";
      return {
        method: isSquashed ? "squash" : isLinear ? "rebase" : "merge",
        mayPush: (await read(branchSchema, api.Branches.show(project, branch))).can_push === true,
        needsUpToDate: isLinear,
        ownMerge: isLinear && !automatic_rebase_enabled ? "tied" : "untied",
      };
    },
    async gaps(branch) {
      const [settings, rules] = [await readSettings(), await readRules(branch)];
      // Those who maintain the project can alter its rules anyway, and without Premium Veto pushes as one of them.
      const beyondMaintainers = (grants: Grant[]): Grant[] =>
        grants.filter((grant) => !isByRole(grant) || (grant.access_level ?? 0) < LEVELS.maintainer);
      const pushers = beyondMaintainers(await toOthers(rules.flatMap((rule) => rule.push_access_levels)));
      const mergers = beyondMaintainers(await toOthers(rules.flatMap((rule) => rule.merge_access_levels)));
      const gaps = [
        rules.length === 0 && `No rule protects ${branch}, so every developer can push to it.`,
        !settings.only_allow_merge_if_pipeline_succeeds && "A merge request can be merged although its pipeline fails.",
        settings.allow_merge_on_skipped_pipeline === true && "A skipped pipeline counts as a success.",
        pushers.length > 0 && `These can push to ${branch}: ${describeGrants(pushers)}.`,
        mergers.some(isByRole) &&
          "Every developer can merge, also while a newer pipeline or a status of their own hides Veto's.",
      ];
      return gaps.filter((gap) => gap !== false);
    },
    async protect(branch) {
      await api.Projects.edit(project, { onlyAllowMergeIfPipelineSucceeds: true, allowMergeOnSkippedPipeline: false });
      // A rule can be edited only with Premium, and to replace one would drop what else it says.
      if ((await readRules(branch)).length > 0) return;
      const levels = { pushAccessLevel: LEVELS.maintainer, mergeAccessLevel: LEVELS.maintainer };
      await api.ProtectedBranches.protect(project, branch, levels);
    },
  };
}

function isByRole({ user_id, group_id, deploy_key_id }: Grant): boolean {
  return !user_id && !group_id && !deploy_key_id;
}

function describeGrants(grants: Grant[]): string {
  return [...new Set(grants.map((grant) => grant.access_level_description))].join(", ");
}
