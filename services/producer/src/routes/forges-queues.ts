import { type Freeze, type FreezeRequest, freezeRequestSchema, freezesSchema, mergeQueuesSchema } from "@veto/core";
import { broadcast, readMergeQueues } from "@veto/fleet";
import { Connections, Freezes, isNamedBy, type Watch, watchKey } from "@veto/forge";
import { readable } from "../access/permit.ts";
import { type Identity, manages } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import type { Api } from "./api.ts";

export function queueRoutes(api: Api, { fleet, audit }: Producer): void {
  const freezes = new Freezes(fleet);
  const watchesFor = async (caller: Identity): Promise<Watch[]> =>
    (await new Connections(fleet).watches()).filter(({ tenant }) => manages(caller, tenant));

  /** Applies `change` to each repository that the request names. */
  async function alter(
    caller: Identity,
    { forge, repository, branch, why }: FreezeRequest,
    action: "queue.frozen" | "queue.thawed",
    change: (watch: Watch) => Promise<Freeze[]>,
  ): Promise<{ freezes: Freeze[] }> {
    const named = (await watchesFor(caller)).filter(
      (watch) => isNamedBy(watch.repository, repository) && (forge ?? watch.forge) === watch.forge,
    );
    if (named.length === 0) notFound("watched repository");
    const changed: Freeze[] = [];
    for (const watch of named) {
      const own = await change(watch);
      if (own.length === 0) continue;
      changed.push(...own);
      await audit(caller, { action, tenant: watch.tenant, repo: watch.address, target: branch, why });
      await broadcast(fleet.redis, "hints", { forge: watch.forge, repository: watch.repository });
    }
    return { freezes: changed };
  }

  api.get("/v1/queues", {
    config: { access: "read", people: true, needs: ["redis", "store"] },
    schema: {
      operationId: "listMergeQueues",
      summary: "The merge queues of the caller's tenant, or for the operator of all",
      response: { 200: mergeQueuesSchema },
    },
    async handler({ caller }) {
      const all = await Promise.all(
        (await watchesFor(caller)).map(async (watch) => ({
          address: watch.address,
          queues: await readMergeQueues(fleet.redis, watchKey(watch)),
          freezes: await freezes.of(watch),
        })),
      );
      const active = all.filter((one) => one.queues.length + one.freezes.length > 0);
      const shown = await readable(caller, active, ({ address }) => address);
      return { queues: shown.flatMap((one) => one.queues), freezes: shown.flatMap((one) => one.freezes) };
    },
  });

  api.post("/v1/queues/freeze", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "freezeMergeQueues",
      summary: "Stop landing in a repository, or on one of its branches",
      body: freezeRequestSchema.meta({ title: "freeze" }),
      response: { 200: freezesSchema },
    },
    handler: ({ caller, body }) =>
      alter(caller, body, "queue.frozen", async (watch) => {
        const { forge, repository } = watch;
        const freeze = {
          forge,
          repository,
          branch: body.branch,
          by: caller.name,
          why: body.why,
          at: new Date().toISOString(),
        };
        await freezes.add(watch, freeze);
        return [freeze];
      }),
  });

  api.post("/v1/queues/thaw", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "thawMergeQueues",
      summary: "Resume landing. The answer has the freezes that were lifted",
      body: freezeRequestSchema.meta({ title: "thaw" }),
      response: { 200: freezesSchema },
    },
    handler: ({ caller, body }) => alter(caller, body, "queue.thawed", (watch) => freezes.lift(watch, body.branch)),
  });
}
