import { named } from "@veto/core";
import { z } from "zod";
import { type Gate, isSameLogin, STATUS_NAME } from "../contract.ts";
import type { RepositoryApi } from "./client.ts";
import { isInTeam } from "./members.ts";
import { type Actor, METHODS, readBranchRules } from "./rules.ts";

const RULESET_NAME = "Veto";

const allowed = z.boolean().default(true);
const methodsSchema = z
  .object({ allow_merge_commit: allowed, allow_squash_merge: allowed, allow_rebase_merge: allowed })
  .transform((repo) => ({
    merge: repo.allow_merge_commit,
    squash: repo.allow_squash_merge,
    rebase: repo.allow_rebase_merge,
  }));

const checkRunsSchema = z.object({ check_runs: z.array(z.object({ status: z.string() })) });
const statusesSchema = z.object({ statuses: z.array(z.object({ context: z.string(), state: z.string() })) });

/** GitHub reports these whatever the asking account may bypass. In `unstable`, only a check that is not required fails. */
const MERGEABLE = ["clean", "unstable", "has_hooks"];
const OBSTACLES: Record<string, string> = {
  blocked: "GitHub blocks it, as for a missing approval or another required check",
  dirty: "it conflicts with its base",
  draft: "it is a draft",
};

export function githubGate(api: RepositoryApi, actor: () => Promise<Actor>): Gate {
  const readRules = async (branch: string) => readBranchRules(api, branch, await actor());
  return {
    async refusal(username, branch) {
      const { mergers } = (await readRules(branch)).find((rule) => rule.mergers) ?? {};
      if (!mergers) return undefined;
      const own = (await actor()).name;
      const users = mergers.users.filter((user) => !isSameLogin(user, own));
      const teams = mergers.teams.map((team) => `${api.place.owner}/${team}`);
      if (users.some((user) => isSameLogin(user, username))) return undefined;
      for (const team of teams) if (await isInTeam(api, username, team)) return undefined;
      const route = "GET ~/collaborators/{username}/permission";
      const { permission } = await api.call(z.object({ permission: z.string() }), route, { username });
      if (permission === "admin") return undefined;
      return `the branch's rule lets only these merge: ${named([...users, ...teams, "administrators"])}`;
    },
    async obstacle({ number: pull_number }, { isUpToDate }) {
      const schema = z.object({ mergeable_state: z.string() });
      const { mergeable_state: state } = await api.call(schema, "GET ~/pulls/{pull_number}", { pull_number });
      if (MERGEABLE.includes(state) || (state === "behind" && !isUpToDate)) return undefined;
      return OBSTACLES[state] ?? "GitHub has yet to work out whether it can be merged";
    },
    async isBeingChecked({ head: ref }) {
      const page = { ref, per_page: 100 };
      const { check_runs } = await api.call(checkRunsSchema, "GET ~/commits/{ref}/check-runs", page);
      if (check_runs.some(({ status }) => status !== "completed")) return true;
      const { statuses } = await api.call(statusesSchema, "GET ~/commits/{ref}/status", page);
      return statuses.some(({ context, state }) => context !== STATUS_NAME && state === "pending");
    },
    async ways(branch) {
      const [isAllowed, rules] = [await api.call(methodsSchema, "GET ~"), await readRules(branch)];
      const forbidden = rules.flatMap(({ forbiddenMethods }) => forbiddenMethods);
      const binding = rules.filter(({ bindsVeto }) => bindsVeto);
      return {
        method: METHODS.find((method) => isAllowed[method] && !forbidden.includes(method)) ?? "squash",
        mayPush: !binding.some(({ blocksPush }) => blocksPush),
        // The state `behind` hides `blocked`, so this holds even where Veto is exempt.
        needsUpToDate: rules.some(({ needsUpToDate }) => needsUpToDate),
        ownMerge: binding.some(({ needsUpToDate }) => needsUpToDate) ? "tied" : "untied",
      };
    },
    async gaps(branch) {
      const veto = await actor();
      const gates = (await readRules(branch)).filter(({ vetoCheck }) => vetoCheck);
      if (gates.length === 0) return [`No rule requires the status ${STATUS_NAME} on ${branch}.`];
      const isPinned = veto.type === "Integration" && gates.some(({ vetoCheck }) => vetoCheck?.appId === veto.id);
      const gaps = [
        gates.every(({ exemptsOthers }) => exemptsOthers) &&
          `Administrators or others can bypass ${gates.map(({ name }) => name).join(" and ")}.`,
        !isPinned &&
          `Every writer can set the status ${STATUS_NAME}, and merge before Veto has put it right. ` +
            "Only a rule that names Veto's App as the status's source prevents that.",
      ];
      return gaps.filter((gap) => gap !== false);
    },
    async protect(branch) {
      const { type, id } = await actor();
      const check = { context: STATUS_NAME, ...(type === "Integration" && { integration_id: id }) };
      const ruleset = {
        name: `${RULESET_NAME}: ${branch}`,
        target: "branch",
        enforcement: "active",
        bypass_actors: [{ actor_type: type, actor_id: id, bypass_mode: "always" }],
        conditions: { ref_name: { include: [`refs/heads/${branch}`], exclude: [] } },
        rules: [
          { type: "deletion" },
          { type: "non_fast_forward" },
          {
            type: "required_status_checks",
            parameters: { required_status_checks: [check], strict_required_status_checks_policy: false },
          },
        ],
      };
      const all = await api.list(z.array(z.object({ id: z.int(), name: z.string() })), "GET ~/rulesets");
      const ruleset_id = all.find(({ name }) => name === ruleset.name)?.id;
      if (ruleset_id === undefined) await api.send("POST ~/rulesets", ruleset);
      else await api.send("PUT ~/rulesets/{ruleset_id}", { ruleset_id, ...ruleset });
    },
  };
}
