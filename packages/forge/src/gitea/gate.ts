import { counted, named } from "@veto/core";
import { z } from "zod";
import { login } from "../answers.ts";
import { type Gate, isSameLogin, type MergeMethod, type Pull, STATUS_NAME } from "../contract.ts";
import { ForgeError, ifAbsent } from "../http.ts";
import { branchSchema, isInTeam, readStatuses } from "./answers.ts";
import type { GiteaApi } from "./api.ts";

const names = z
  .array(z.string())
  .nullable()
  .transform((list) => list ?? []);

const ruleSchema = z.object({
  rule_name: z.string(),
  enable_push: z.boolean(),
  enable_push_whitelist: z.boolean(),
  push_whitelist_usernames: names,
  push_whitelist_teams: names,
  push_whitelist_deploy_keys: z.boolean(),
  enable_merge_whitelist: z.boolean(),
  merge_whitelist_usernames: names,
  merge_whitelist_teams: names,
  enable_status_check: z.boolean(),
  status_check_contexts: names,
  required_approvals: z.int(),
  ignore_stale_approvals: z.boolean().default(false),
  block_on_rejected_reviews: z.boolean(),
  block_on_official_review_requests: z.boolean(),
  block_admin_merge_override: z.boolean().default(false),
  unprotected_file_patterns: z.string(),
});
type Rule = z.infer<typeof ruleSchema>;

const settingsSchema = z.object({
  default_merge_style: z.string(),
  allow_fast_forward_only_merge: z.boolean().default(false),
});
const stancesSchema = z.array(
  z.object({ user: login, state: z.string(), official: z.boolean(), dismissed: z.boolean(), stale: z.boolean() }),
);
const issuesSchema = z.array(z.object({ state: z.string() }));

const METHODS: Record<string, MergeMethod> = { squash: "squash", rebase: "rebase", "fast-forward-only": "rebase" };

export function giteaGate(api: GiteaApi, name: string, whoami: () => Promise<string>): Gate {
  const repo = `/repos/${name}`;
  const readBranch = (branch: string) => api.get(branchSchema, `${repo}/branches/${encodeURIComponent(branch)}`);
  const pathOf = (rule: string): string => `${repo}/branch_protections/${encodeURIComponent(rule)}`;
  async function readRule(branch: string): Promise<Rule | undefined> {
    const { protected: isProtected, effective_branch_protection_name: rule } = await readBranch(branch);
    if (!isProtected) return undefined;
    if (!rule) throw new ForgeError(`only an account that administers ${name} can read the rule for ${branch}`, 403);
    return api.get(ruleSchema, pathOf(rule));
  }
  const othersAmong = async (logins: string[]): Promise<string[]> => {
    const own = await whoami();
    return logins.filter((one) => !isSameLogin(one, own));
  };

  return {
    async refusal(user, branch) {
      const rule = await readRule(branch);
      if (!rule?.enable_merge_whitelist) return undefined;
      const users = await othersAmong(rule.merge_whitelist_usernames);
      const teams = rule.merge_whitelist_teams.map((team) => `${name.split("/")[0]}/${team}`);
      // A list of Veto alone says how to merge, and not who may ask for it.
      const isVetoAlone = users.length + teams.length === 0 && rule.merge_whitelist_usernames.length > 0;
      if (isVetoAlone || users.some((one) => isSameLogin(one, user))) return undefined;
      for (const team of teams) if (await isInTeam(api, user, team)) return undefined;
      return `the branch's rule lets only these merge: ${named([...users, ...teams]) || "nobody"}`;
    },
    async obstacle(pull) {
      // A repository that has dependencies turned off answers 404.
      const blockers = await api.list(issuesSchema, `${repo}/issues/${pull.number}/dependencies`).catch(ifAbsent);
      if (blockers?.some(({ state }) => state === "open")) return "it depends on an issue that is open";
      const rule = await readRule(pull.branch);
      return rule && ((await unmetCheck(api, repo, rule, pull)) ?? unmetReview(api, repo, rule, pull));
    },
    async isBeingChecked({ head }) {
      const statuses = [...(await readStatuses(api, repo, head))];
      return statuses.some(([context, { state }]) => context !== STATUS_NAME && state === "pending");
    },
    async ways(branch) {
      const [settings, { user_can_push, user_can_merge }] = [
        await api.get(settingsSchema, repo),
        await readBranch(branch),
      ];
      return {
        method: METHODS[settings.default_merge_style] ?? "merge",
        // It takes the right to merge to mark a pull request as merged.
        mayPush: user_can_push && user_can_merge,
        needsUpToDate: false,
        ownMerge: settings.allow_fast_forward_only_merge ? "fast-forward" : "untied",
      };
    },
    async gaps(branch) {
      const rule = await readRule(branch);
      if (!rule) return [`No rule protects ${branch}, so every writer can push to it.`];
      const pushers = [...(await othersAmong(rule.push_whitelist_usernames)), ...rule.push_whitelist_teams];
      const isListed = rule.enable_push && rule.enable_push_whitelist;
      const gaps = [
        !requiredChecks(rule).includes(STATUS_NAME) && `The rule does not require the status ${STATUS_NAME}.`,
        rule.enable_push && !isListed && `Every writer can push to ${branch}.`,
        isListed && pushers.length > 0 && `These can push to ${branch}: ${named(pushers)}.`,
        isListed && rule.push_whitelist_deploy_keys && `Deploy keys can push to ${branch}.`,
        rule.unprotected_file_patterns !== "" && "Every writer can push the rule's unprotected files.",
        !rule.block_admin_merge_override && "Administrators can merge although the status has not passed.",
        !rule.enable_merge_whitelist &&
          `Every writer can set the status ${STATUS_NAME}, and merge before Veto has put it right.`,
      ];
      return gaps.filter((gap) => gap !== false);
    },
    async protect(branch) {
      const [rule, own] = [await readRule(branch), await whoami()];
      const mergers = rule?.enable_merge_whitelist ? await othersAmong(rule.merge_whitelist_usernames) : [];
      // With no names, Gitea requires every status that a commit has.
      const checks =
        rule?.enable_status_check && rule.status_check_contexts.length === 0 ? ["*"] : requiredChecks(rule);
      const wanted = {
        enable_status_check: true,
        status_check_contexts: [...new Set([...checks, STATUS_NAME])],
        enable_push: true,
        enable_push_whitelist: true,
        push_whitelist_usernames: [own],
        push_whitelist_teams: [],
        push_whitelist_deploy_keys: false,
        enable_merge_whitelist: true,
        merge_whitelist_usernames: [...mergers, own],
        merge_whitelist_teams: rule?.enable_merge_whitelist ? rule.merge_whitelist_teams : [],
        block_admin_merge_override: true,
        unprotected_file_patterns: "",
      };
      if (rule) await api.send("PATCH", pathOf(rule.rule_name), wanted);
      else await api.send("POST", `${repo}/branch_protections`, { rule_name: branch, ...wanted });
    },
  };
}

function requiredChecks(rule: Rule | undefined): string[] {
  return rule?.enable_status_check ? rule.status_check_contexts : [];
}

async function unmetCheck(api: GiteaApi, repo: string, rule: Rule, { head }: Pull): Promise<string | undefined> {
  if (!rule.enable_status_check) return undefined;
  const statuses = [...(await readStatuses(api, repo, head))];
  for (const glob of rule.status_check_contexts.length > 0 ? rule.status_check_contexts : ["*"]) {
    if (glob === STATUS_NAME) continue;
    const matching = statuses.filter(([context]) => globPattern(glob).test(context));
    const unmet = matching.find(([, { state }]) => state !== "success" && state !== "skipped");
    if (unmet || matching.length === 0) return `the required check ${named([unmet?.[0] ?? glob])} has not passed`;
  }
  return undefined;
}

/** These are no paths, so a star matches slashes too. */
function globPattern(glob: string): RegExp {
  const literal = glob.replace(/[.+^$()|\\]/g, "\\$&").replaceAll("[!", "[^");
  const choices = literal.replace(/\{([^{}]*)\}/g, (_, list: string) => `(?:${list.replaceAll(",", "|")})`);
  return new RegExp(`^${choices.replace(/\*+/g, ".*").replace(/(?<!\()\?/g, ".")}$`);
}

async function unmetReview(api: GiteaApi, repo: string, rule: Rule, { number }: Pull): Promise<string | undefined> {
  const all = await api.list(stancesSchema, `${repo}/pulls/${number}/reviews`);
  const standing = (state: string) => all.filter((one) => one.state === state && one.official && !one.dismissed);
  const approvals = standing("APPROVED").filter(({ stale }) => !(stale && rule.ignore_stale_approvals));
  if (new Set(approvals.map(({ user }) => user)).size < rule.required_approvals) {
    return `it needs ${counted(rule.required_approvals, "approval", "approvals")}`;
  }
  if (rule.block_on_rejected_reviews && standing("REQUEST_CHANGES").length > 0) return "a reviewer requests changes";
  if (rule.block_on_official_review_requests && standing("REQUEST_REVIEW").length > 0) {
    return "a review that was requested is missing";
  }
  return undefined;
}
