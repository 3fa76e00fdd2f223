import {
  type ForgeInfo,
  forgeInfoSchema,
  forgeNameSchema,
  forgeRequestSchema,
  forgesSchema,
  mergeQueuesSchema,
  validate,
  watchInfoSchema,
  watchRequestSchema,
} from "@veto/core";
import { broadcast, readMergeQueues } from "@veto/fleet";
import { type Connection, Connections, watchKey } from "@veto/forge";
import { z } from "zod";
import { manages } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import type { Api } from "./api.ts";

const params = z.object({ name: z.string() });
const EVERY_INTERFACE = /^http:\/\/(0\.0\.0\.0|\[::\]):/;

/** Only the operator connects a forge, since a watched repository is allowed whatever VETO_ALLOWED_REPOS says. */
export function forgeRoutes(api: Api, { fleet, tenants }: Producer): void {
  const { log } = fleet.service;
  const connections = new Connections(fleet);
  const connectionNamed = async (name: string) => (await connections.get(name)) ?? notFound("forge");
  const changed = (fields: object, message: string): Promise<void> => {
    log.info(fields, message);
    return broadcast(fleet.redis, "connections", {});
  };
  const infoOf = async ({ name, kind, url, tenant, account, reviewer }: Connection): Promise<ForgeInfo> => {
    const repositories = (await connections.watches(name)).map(({ repository }) => repository).sort();
    return { name, kind, url, tenant, account, reviewer, repositories };
  };

  api.put("/v1/forges/:name", {
    config: { needs: ["store"] },
    schema: {
      operationId: "addForge",
      summary: "Connect a forge, or replace its credentials",
      params,
      body: forgeRequestSchema.meta({ title: "forge" }),
      response: { 200: forgeInfoSchema },
    },
    async handler({ params: { name }, body }) {
      const connection = await connections.add(validate(forgeNameSchema, name, "the forge's name"), body);
      if (!(await tenants.names()).includes(connection.tenant)) await tenants.change(connection.tenant, {});
      await changed({ forge: name }, "a forge was connected");
      return infoOf(connection);
    },
  });

  api.get("/v1/forges", {
    config: { needs: ["store"] },
    schema: { operationId: "listForges", summary: "The forges, without secrets", response: { 200: forgesSchema } },
    handler: async () => ({ forges: await Promise.all((await connections.all()).map(infoOf)) }),
  });

  api.delete("/v1/forges/:name", {
    config: { needs: ["store"] },
    schema: {
      operationId: "removeForge",
      summary: "Disconnect a forge, and stop watching its repositories",
      params,
      response: { 200: forgeInfoSchema },
    },
    async handler({ params: { name } }) {
      const connection = await connectionNamed(name);
      const info = await infoOf(connection);
      await connections.remove(connection);
      await changed({ forge: name }, "a forge was disconnected");
      return info;
    },
  });

  api.post("/v1/forges/:name/repositories", {
    config: { needs: ["store"] },
    schema: {
      operationId: "watchRepository",
      summary: "Install a webhook, and review the repository's pull requests from now on",
      params,
      body: watchRequestSchema.meta({ title: "watch" }),
      response: { 200: watchInfoSchema },
    },
    async handler({ params: { name }, body: { repository } }) {
      const publicUrl = fleet.settings.publicUrl ?? api.listeningOrigin;
      const watch = await connections.watch(await connectionNamed(name), repository, publicUrl);
      if (EVERY_INTERFACE.test(publicUrl))
        watch.warnings.push(`the forge cannot reach ${publicUrl}; set VETO_PUBLIC_URL`);
      await changed({ forge: name, repository }, "a repository is watched");
      return watch;
    },
  });

  api.delete("/v1/forges/:name/repositories", {
    config: { needs: ["store"] },
    schema: {
      operationId: "unwatchRepository",
      summary: "Remove the webhook, and stop reviewing the repository's pull requests",
      params,
      querystring: watchRequestSchema,
      response: { 200: forgeInfoSchema },
    },
    async handler({ params: { name }, query: { repository } }) {
      const connection = await connectionNamed(name);
      const watches = await connections.watches(name);
      const watch = watches.find((one) => one.repository.toLowerCase() === repository.toLowerCase());
      await connections.unwatch(connection, watch ?? notFound("watched repository"));
      await changed({ forge: name, repository }, "a repository is no longer watched");
      return infoOf(connection);
    },
  });

  api.get("/v1/queues", {
    config: { access: "read", needs: ["redis", "store"] },
    schema: {
      operationId: "listMergeQueues",
      summary: "The merge queues of the caller's tenant, or for the operator of all",
      response: { 200: mergeQueuesSchema },
    },
    async handler({ caller }) {
      const watches = (await connections.watches()).filter(({ tenant }) => manages(caller, tenant));
      return { queues: (await Promise.all(watches.map((one) => readMergeQueues(fleet.redis, watchKey(one))))).flat() };
    },
  });
}
