import { blobsOf, digestSchema, InputError, keysSchema, sha256, validate } from "@veto/core";
import { z } from "zod";
import { requireScope } from "../access/permit.ts";
import type { Identity } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { storedReview } from "../look-up.ts";
import { notFound, Refusal } from "../problem.ts";
import { assertWithinLimit, Uploads } from "../uploads.ts";
import type { Api } from "./api.ts";

const BYTES = "application/octet-stream";
const PEM = "application/x-pem-file";
const params = z.object({ digest: z.string() });
const querystring = z.object({
  review: z.string().optional().describe("A review that has it. A person must name one"),
});
const response = { 200: z.unknown() };

export function evidenceRoutes(api: Api, producer: Producer): void {
  const { fleet } = producer;
  const isEvidence = async (digest: string, caller: Identity, id: string | undefined): Promise<boolean> => {
    const { manifest } = (id !== undefined && (await storedReview(producer, caller, id))) || {};
    return manifest !== undefined && [...Object.values(manifest.artifacts), ...blobsOf(manifest.task)].includes(digest);
  };

  api.get("/v1/blobs/:digest", {
    config: { access: "read", people: true, needs: ["store"] },
    schema: { operationId: "getBlob", summary: "A log or an input", params, querystring, produces: [BYTES], response },
    async handler({ caller, params, query }, reply) {
      const { blobs, hiddenBlobs } = fleet.store().tenant(caller.tenant);
      const digest = validate(digestSchema, params.digest, "digest");
      if (caller.forge && !(await isEvidence(digest, caller, query.review))) notFound("blob");
      const shown = await blobs.open(digest);
      const { bytes, content } = shown ?? (await hiddenBlobs.open(digest)) ?? notFound("blob");
      if (!shown) requireScope(caller, "policy", "the log of held-out tests");
      reply.type(BYTES).header("content-length", bytes);
      return content;
    },
  });

  api.register(async (scope: Api) => {
    const uploads = new Uploads(fleet.settings.dataFolder);
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", (_request, _body, done) => done(null));
    scope.put("/v1/blobs/:digest", {
      config: { access: "submit", needs: ["store"], refusals: [413] },
      schema: {
        operationId: "putBlob",
        summary: "Upload an input",
        params,
        consumes: [BYTES],
        body: z.unknown(),
        response: { 201: params },
      },
      validatorCompiler: () => () => true,
      async handler({ caller, params, raw, headers }, reply) {
        assertWithinLimit(Number(headers["content-length"] ?? 0));
        const digest = await uploads.receive(raw, (bytes) => {
          const digest = sha256(bytes);
          if (digest !== params.digest) throw new InputError(`the body's digest is ${digest}, not the one in the path`);
          return fleet.store().tenant(caller.tenant).blobs.put(bytes);
        });
        reply.code(201);
        return { digest };
      },
    });
  });

  api.get("/v1/key", {
    config: { access: "token", people: true, needs: ["store"] },
    schema: { operationId: "getKey", summary: "The public key that signs now", produces: [PEM], response },
    async handler(_request, reply) {
      const key = (await fleet.store().keys()).find(({ current }) => current);
      if (!key) throw new Refusal(503, "no finalizer has started yet, so there is no key", { "retry-after": "1" });
      reply.type(PEM);
      return key.pem;
    },
  });

  api.get("/v1/keys", {
    config: { access: "token", people: true, needs: ["store"] },
    schema: { operationId: "listKeys", summary: "Every public key that has signed", response: { 200: keysSchema } },
    handler: async () => ({ keys: await fleet.store().keys() }),
  });
}
