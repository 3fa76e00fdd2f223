import {
  type ForgeInfo,
  forgeInfoSchema,
  forgeNameSchema,
  forgeRequestSchema,
  forgesSchema,
  gateChecksSchema,
  InputError,
  repositoryQuerySchema,
  validate,
  type WatchInfo,
  watchInfoSchema,
  watchRequestSchema,
} from "@veto/core";
import { broadcast, keepOpenPulls } from "@veto/fleet";
import { type Connection, Connections, hookAddress, isNamedBy, ownerIn, type Watch, Watching } from "@veto/forge";
import { z } from "zod";
import type { Identity } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import type { Api } from "./api.ts";
import { queueRoutes } from "./forges-queues.ts";

const params = z.object({ name: z.string() });

/** Only the operator connects a forge, since a watched repository is allowed whatever VETO_ALLOWED_REPOS says. */
export function forgeRoutes(api: Api, producer: Producer): void {
  const { fleet, tenants, audit } = producer;
  const connections = new Connections(fleet);
  const announce = (): Promise<void> => broadcast(fleet.redis, "connections", {});
  async function open(name: string): Promise<{ connection: Connection; watching: Watching }> {
    const connection = (await connections.get(name)) ?? notFound("forge");
    return { connection, watching: new Watching(fleet, connection, await connections.open(connection)) };
  }
  async function describe(connection: Connection): Promise<ForgeInfo> {
    const { name, kind, url, tenant, account, reviewer } = connection;
    const watches = await connections.watches(name);
    const owners = (await connections.ownerWatches(name)).map(({ owner, shadow }) => ({
      repository: `${owner}/*`,
      shadow,
    }));
    const names = (all: typeof owners): string[] => all.map(({ repository }) => repository).sort();
    const all = [...owners, ...watches.map(({ repository, shadow }) => ({ repository, shadow }))];
    return {
      name,
      kind,
      url,
      tenant,
      account,
      reviewer,
      repositories: names(all),
      shadow: names(all.filter(({ shadow }) => shadow)),
    };
  }
  async function unwatch(caller: Identity, watching: Watching, watch: Watch): Promise<void> {
    const { tenant, forge, address: repo } = watch;
    await watching.unwatch(watch);
    await audit(caller, { action: "forge.unwatched", tenant, target: forge, repo });
    await keepOpenPulls(fleet.redis, { tenant, forge, repo, numbers: [] });
  }

  api.put("/v1/forges/:name", {
    config: { needs: ["store"] },
    schema: {
      operationId: "addForge",
      summary: "Connect a forge, or replace its credentials",
      params,
      body: forgeRequestSchema.meta({ title: "forge" }),
      response: { 200: forgeInfoSchema },
    },
    async handler({ caller, params: { name }, body }) {
      const connection = await connections.add(validate(forgeNameSchema, name, "the forge's name"), body);
      const { tenant, url, account } = connection;
      if (!(await tenants.names()).includes(tenant)) await tenants.change(tenant, {});
      await audit(caller, { action: "forge.added", tenant, target: name, details: { url, account } });
      await announce();
      return describe(connection);
    },
  });

  api.get("/v1/forges", {
    config: { needs: ["store"] },
    schema: { operationId: "listForges", summary: "The forges, without secrets", response: { 200: forgesSchema } },
    handler: async () => ({ forges: await Promise.all((await connections.all()).map(describe)) }),
  });

  api.delete("/v1/forges/:name", {
    config: { needs: ["redis", "store"] },
    schema: {
      operationId: "removeForge",
      summary: "Disconnect a forge, and stop watching its repositories",
      params,
      response: { 200: forgeInfoSchema },
    },
    async handler({ caller, params: { name } }) {
      const { connection, watching } = await open(name);
      const info = await describe(connection);
      for (const { owner } of await connections.ownerWatches(name)) await watching.putOwner(owner, undefined);
      for (const watch of await connections.watches(name)) await unwatch(caller, watching, watch);
      await connections.remove(connection);
      await audit(caller, { action: "forge.removed", tenant: connection.tenant, target: name });
      await announce();
      return info;
    },
  });

  api.post("/v1/forges/:name/repositories", {
    config: { needs: ["store"] },
    schema: {
      operationId: "watchRepository",
      summary: "Review the pull requests of a repository, or of all of an owner's, from now on",
      params,
      body: watchRequestSchema.meta({ title: "watch" }),
      response: { 200: watchInfoSchema },
    },
    async handler({ caller, params: { name }, body: { repository, ...how } }) {
      if (how.shadow && how.protect)
        throw new InputError("in shadow Veto sets no status, so --protect would stop every merge");
      const { connection, watching } = await open(name);
      const options = { ...how, public_url: fleet.settings.publicUrl ?? api.listeningOrigin };
      const owner = ownerIn(repository);
      const hook_url = hookAddress({ ...options, forge: name });
      const info: WatchInfo = { forge: name, repository, address: connection.url, hook_url, warnings: [], watched: [] };
      async function watchOne(one: string): Promise<void> {
        const { watch, warnings } = await watching.watch(one, options);
        const details = { shadow: String(how.shadow === true), protect: String(how.protect === true) };
        await audit(caller, {
          action: "forge.watched",
          tenant: watch.tenant,
          target: name,
          repo: watch.address,
          details,
        });
        if (!owner) Object.assign(info, { repository: watch.repository, address: watch.address });
        info.warnings.push(...warnings);
        info.watched.push({ ...(await watching.check(watch)), shadow: how.shadow === true, webhook: !watch.polls });
      }
      if (owner) {
        for (const one of await watching.repositories(owner, [])) {
          await watchOne(one).catch((error: unknown) => {
            if (!(error instanceof InputError)) throw error;
            info.warnings.push(`${one}: ${error.message}`);
          });
        }
        await watching.putOwner(owner, { ...options, except: [] });
      } else await watchOne(repository);
      await announce();
      return info;
    },
  });

  api.delete("/v1/forges/:name/repositories", {
    config: { needs: ["redis", "store"] },
    schema: {
      operationId: "unwatchRepository",
      summary: "Remove the webhook, and stop reviewing the repository's pull requests",
      params,
      querystring: repositoryQuerySchema,
      response: { 200: forgeInfoSchema },
    },
    async handler({ caller, params: { name }, query: { repository } }) {
      const { connection, watching } = await open(name);
      const watches = (await connections.watches(name)).filter((watch) => isNamedBy(watch.repository, repository));
      const hadOwner = await watching.stopFollowing(repository);
      if (watches.length === 0 && !hadOwner) notFound("watched repository");
      for (const watch of watches) await unwatch(caller, watching, watch);
      await announce();
      return describe(connection);
    },
  });

  api.get("/v1/forges/:name/check", {
    config: { needs: ["store"] },
    schema: {
      operationId: "checkForge",
      summary: "What in the forge's settings lets a change round Veto",
      params,
      querystring: repositoryQuerySchema.partial(),
      response: { 200: gateChecksSchema },
    },
    async handler({ params: { name }, query: { repository } }) {
      const { watching } = await open(name);
      const watches = (await connections.watches(name)).filter(
        (watch) => !repository || isNamedBy(watch.repository, repository),
      );
      if (watches.length === 0) notFound("watched repository");
      const checks = [];
      for (const watch of watches) checks.push(await watching.check(watch));
      return { checks: checks.sort((one, other) => one.repository.localeCompare(other.repository)) };
    },
  });

  queueRoutes(api, producer);
}
