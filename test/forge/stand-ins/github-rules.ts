// The stand-in's classic branch protection, which follows the model's rule, and its rulesets.
import { refuse } from "./model.ts";

export function githubRules(model) {
  const { rule } = model;
  const rulesets = [];
  const hasClassic = () =>
    rule.approvals > 0 || rule.checks.length > 0 || rule.mergers || rule.upToDate || rule.bindsVeto;
  const ruleset = (id) => rulesets[id - 1] ?? refuse(404, "Not Found");
  const isFor = ({ conditions }, branch) => conditions.ref_name.include.includes(`refs/heads/${branch}`);
  const routes = {
    "GET ~/branches/{branch}": ({ branch }) => ({
      commit: { sha: model.tipOf(branch) ?? refuse(404, "Branch not found") },
      protected: branch === "main" || branch === "stable",
      protection: { enabled: branch === "main" && Boolean(hasClassic()) },
    }),
    "GET ~/branches/{branch}/protection": () => ({
      required_status_checks: {
        strict: rule.upToDate,
        checks: ["veto", ...rule.checks].map((context) => ({ context })),
      },
      enforce_admins: { enabled: rule.bindsVeto },
      ...(rule.approvals > 0 && { required_pull_request_reviews: { required_approving_review_count: rule.approvals } }),
      ...(rule.mergers && { restrictions: { users: rule.mergers.map((login) => ({ login })), teams: [], apps: [] } }),
    }),
    "GET ~/rules/branches/{branch}": ({ branch }) =>
      rulesets.flatMap((one, at) =>
        isFor(one, branch) ? one.rules.map((each) => ({ ...each, ruleset_id: at + 1 })) : [],
      ),
    "GET ~/rulesets": () => rulesets.map(({ name }, at) => ({ id: at + 1, name })),
    "POST ~/rulesets": (_, body) => void rulesets.push(body),
    "PUT ~/rulesets/{ruleset_id}": ({ ruleset_id }, body) => void Object.assign(ruleset(ruleset_id), body),
    "GET ~/rulesets/{ruleset_id}": ({ ruleset_id }) => {
      const { name, bypass_actors = [] } = ruleset(ruleset_id);
      const isExempt = bypass_actors.some(({ actor_id }) => actor_id === 1);
      return { name, bypass_actors, current_user_can_bypass: isExempt ? "always" : "never" };
    },
  };
  /** It is the same for every account, also for one that may bypass the rule. */
  function mergeableState(pull) {
    if (pull.base !== "main") return "clean";
    if (model.isBehind(pull)) return "behind";
    const required = hasClassic() || rulesets.length > 0 ? ["veto", ...rule.checks] : [];
    const isRed = required.some((context) => model.status(pull.head, context)?.state !== "success");
    return isRed || model.lacksApprovals(pull) ? "blocked" : "clean";
  }
  return { routes, rulesets, mergeableState };
}
