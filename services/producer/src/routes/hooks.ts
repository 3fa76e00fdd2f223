import { broadcast } from "@veto/fleet";
import { Connections, hintIn, isSignedHook } from "@veto/forge";
import type { FastifyInstance } from "fastify";
import { Cached } from "../access/cached.ts";
import type { Producer } from "../context.ts";
import { Refusal } from "../problem.ts";
import { jsonOf } from "./api.ts";

/** A body is held before its signature can be checked. What a larger delivery says is found by the next poll. */
const BODY_BYTES = 5 * 1024 ** 2;

/** A forge's webhook. Its signature stands in for a token. */
export function hookRoute(app: FastifyInstance, { fleet }: Producer): void {
  const connections = new Connections(fleet);
  const secrets = new Cached(async (name) => {
    const connection = await connections.get(name);
    return connection && { ...connection, secret: (await connections.credentialsOf(connection)).hook_secret };
  });

  app.post<{ Params: { name: string }; Body: Buffer | undefined }>("/hooks/:name", {
    bodyLimit: BODY_BYTES,
    async handler({ params: { name }, headers, body = Buffer.alloc(0) }, reply) {
      const forge = await fleet.service.monitor.during(["store"], secrets.get(name));
      // The same answer for an unknown name, so that a stranger learns none.
      if (!forge || !isSignedHook(forge.kind, forge.secret, headers, body)) {
        throw new Refusal(401, "the webhook's signature is wrong or missing");
      }
      const hint = hintIn(forge.kind, jsonOf(body), forge.account);
      if (hint) await broadcast(fleet.redis, "hints", { forge: name, ...hint });
      return reply.code(202).send({ accepted: hint !== undefined });
    },
  });
}
