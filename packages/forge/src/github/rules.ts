// GitHub has two kinds of protection, the classic rule and rulesets. A branch is bound by all that it has.
import { z } from "zod";
import { login } from "../answers.ts";
import { type MergeMethod, STATUS_NAME } from "../contract.ts";
import { ForgeError, ifAbsent } from "../http.ts";
import type { RepositoryApi } from "./client.ts";

/** Veto's account, or its App. */
export interface Actor {
  type: "User" | "Integration";
  id: number;
  name: string;
}

export interface BranchRule {
  /** For messages. */
  name: string;
  bindsVeto: boolean;
  /** Others than Veto are exempt from it. */
  exemptsOthers: boolean;
  blocksPush: boolean;
  needsUpToDate: boolean;
  forbiddenMethods: MergeMethod[];
  /** Present if it requires the status `veto`, with the App that must set it. */
  vetoCheck: { appId: number | undefined } | undefined;
  /** Present if only some may merge. */
  mergers?: { users: string[]; teams: string[] } | undefined;
}

export const METHODS = ["merge", "squash", "rebase"] as const;
/** Rules that do not stand in the way of a push that adds commits. */
const HARMLESS_TO_PUSH = ["creation", "deletion", "non_fast_forward", "required_linear_history"];

const flag = z
  .object({ enabled: z.boolean().optional() })
  .optional()
  .transform((setting) => setting?.enabled === true);
const slugs = z.array(z.object({ slug: z.string() }).transform(({ slug }) => slug));

const classicSchema = z.object({
  required_status_checks: z
    .object({
      strict: z.boolean().optional(),
      checks: z.array(z.object({ context: z.string(), app_id: z.int().nullish() })),
    })
    .optional(),
  required_pull_request_reviews: z.object({}).optional(),
  restrictions: z.object({ users: z.array(login), teams: slugs, apps: slugs }).optional(),
  enforce_admins: flag,
  required_linear_history: flag,
  required_signatures: flag,
  lock_branch: flag,
});

const activeRulesSchema = z.array(
  z.object({
    type: z.string(),
    ruleset_id: z.int(),
    parameters: z
      .object({
        strict_required_status_checks_policy: z.boolean(),
        required_status_checks: z.array(z.object({ context: z.string(), integration_id: z.int().nullish() })),
        allowed_merge_methods: z.array(z.string()),
      })
      .partial()
      .optional(),
  }),
);

const rulesetSchema = z.object({
  name: z.string(),
  current_user_can_bypass: z.string().optional(),
  bypass_actors: z.array(z.object({ actor_id: z.int().nullish(), actor_type: z.string() })).optional(),
});

export async function readBranchRules(api: RepositoryApi, branch: string, veto: Actor): Promise<BranchRule[]> {
  return [...(await readClassicRule(api, branch, veto)), ...(await readRulesets(api, branch, veto))];
}

/** A plan without protection answers 403, and says so. */
function ifNotOnPlan(error: unknown): undefined {
  if (error instanceof ForgeError && error.status === 403 && /upgrade to/i.test(error.message)) return undefined;
  return ifAbsent(error);
}

async function readClassicRule(api: RepositoryApi, branch: string, veto: Actor): Promise<BranchRule[]> {
  const summarySchema = z.object({ protection: z.object({ enabled: z.boolean().optional() }).optional() });
  const { protection } = await api.call(summarySchema, "GET ~/branches/{branch}", { branch });
  if (!protection?.enabled) return [];
  // An account that may not read the rule gets a 404, which must not pass for the absence of one.
  const rule = await api.call(classicSchema, "GET ~/branches/{branch}/protection", { branch }).catch(ifAbsent);
  if (!rule) throw new ForgeError(`only an administrator can read the rule for ${branch}`, 403);
  const { required_status_checks: required, restrictions } = rule;
  const check = required?.checks.find(({ context }) => context === STATUS_NAME);
  const listed = restrictions && [...restrictions.users, ...restrictions.apps].includes(veto.name);
  const guards = [required, rule.required_pull_request_reviews, rule.required_signatures, rule.lock_branch];
  return [
    {
      name: "the branch protection rule",
      // A token that can read this rule is an administrator's.
      bindsVeto: rule.enforce_admins || veto.type === "Integration",
      exemptsOthers: !rule.enforce_admins,
      blocksPush: guards.some(Boolean) || listed === false,
      needsUpToDate: required?.strict === true,
      forbiddenMethods: rule.required_linear_history ? ["merge"] : [],
      vetoCheck: check && { appId: check.app_id ?? undefined },
      mergers: restrictions,
    },
  ];
}

async function readRulesets(api: RepositoryApi, branch: string, veto: Actor): Promise<BranchRule[]> {
  const active =
    (await api.list(activeRulesSchema, "GET ~/rules/branches/{branch}", { branch }).catch(ifNotOnPlan)) ?? [];
  const rulesets: BranchRule[] = [];
  for (const ruleset_id of new Set(active.map((rule) => rule.ruleset_id))) {
    const ruleset = await api.call(rulesetSchema, "GET ~/rulesets/{ruleset_id}", { ruleset_id });
    const rules = active.filter((rule) => rule.ruleset_id === ruleset_id);
    const settings = rules.flatMap(({ parameters }) => parameters ?? []);
    const check = settings
      .flatMap((one) => one.required_status_checks ?? [])
      .find((one) => one.context === STATUS_NAME);
    const isLinear = rules.some(({ type }) => type === "required_linear_history");
    const isForbidden = (method: MergeMethod): boolean =>
      (isLinear && method === "merge") || settings.some((one) => one.allowed_merge_methods?.includes(method) === false);
    rulesets.push({
      name: `the ruleset ${JSON.stringify(ruleset.name)}`,
      bindsVeto: !["always", "exempt"].includes(ruleset.current_user_can_bypass ?? ""),
      exemptsOthers: (ruleset.bypass_actors ?? []).some(
        (one) => one.actor_type !== veto.type || one.actor_id !== veto.id,
      ),
      blocksPush: rules.some(({ type }) => !HARMLESS_TO_PUSH.includes(type)),
      needsUpToDate: settings.some((one) => one.strict_required_status_checks_policy),
      forbiddenMethods: METHODS.filter(isForbidden),
      vetoCheck: check && { appId: check.integration_id ?? undefined },
    });
  }
  return rulesets;
}
