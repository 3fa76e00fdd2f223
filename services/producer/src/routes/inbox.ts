import { repositoriesSchema, sequelSchema, signoffsOn } from "@veto/core";
import { listRepositories, readSequel } from "@veto/fleet";
import { z } from "zod";
import { readable } from "../access/permit.ts";
import type { Producer } from "../context.ts";
import { storedReview } from "../look-up.ts";
import { notFound } from "../problem.ts";
import type { Api } from "./api.ts";

export function inboxRoutes(api: Api, producer: Producer): void {
  const { fleet } = producer;

  api.get("/v1/reviews/:id/sequel", {
    config: { access: "read", people: true, needs: ["redis", "store"] },
    schema: {
      operationId: "getSequel",
      summary: "What has become of a finished review: who has signed off its open items, and which review followed",
      params: z.object({ id: z.string() }),
      response: { 200: sequelSchema },
    },
    async handler({ caller, params: { id } }) {
      const store = fleet.store().tenant(caller.tenant);
      const { manifest } = (await storedReview(producer, caller, id)) ?? notFound("review");
      const items = manifest.signoff?.needed.map(({ item }) => item) ?? [];
      const [answers, sequel] = await Promise.all([
        signoffsOn(manifest, items, store.signoffs),
        readSequel(fleet.redis, manifest),
      ]);
      return { answers, ...sequel };
    },
  });

  api.get("/v1/repositories", {
    config: { access: "read", people: true, needs: ["redis"] },
    schema: {
      operationId: "listRepositories",
      summary: "The repositories that have a finished review",
      response: { 200: repositoriesSchema },
    },
    handler: async ({ caller }) => ({
      repositories: await readable(caller, await listRepositories(fleet.redis, caller.tenant), (repo) => repo),
    }),
  });
}
