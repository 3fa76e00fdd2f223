import { digestSchema, InputError, keysSchema, LIMITS, sha256, validate } from "@veto/core";
import { z } from "zod";
import { notFound, Refusal } from "../problem.ts";
import { BYTES, PEM, type Route } from "./route.ts";

export const EVIDENCE_ROUTES: Route[] = [
  {
    name: "getBlob",
    method: "GET",
    path: "/v1/blobs/:digest",
    summary: "A log or an input",
    access: "read",
    needs: ["store"],
    answer: BYTES,
    async handle({ producer, caller, parameter }) {
      const { blobs } = producer.fleet.store().tenant(caller.tenant);
      return (await blobs.get(validate(digestSchema, parameter, "digest"))) ?? notFound("blob");
    },
  },
  {
    name: "putBlob",
    method: "PUT",
    path: "/v1/blobs/:digest",
    summary: "Upload an input",
    access: "submit",
    needs: ["store"],
    body: BYTES,
    maxBodyBytes: LIMITS.blobBytes,
    status: 201,
    answer: z.object({ digest: digestSchema }),
    refusals: [413],
    async handle({ producer, caller, parameter, body }) {
      const bytes = body instanceof Uint8Array ? body : new Uint8Array();
      const digest = sha256(bytes);
      if (digest !== parameter) throw new InputError(`the body's digest is ${digest}, not the one in the path`);
      await producer.fleet.store().tenant(caller.tenant).blobs.put(bytes);
      return { digest };
    },
  },
  {
    name: "getKey",
    method: "GET",
    path: "/v1/key",
    summary: "The public key that signs now",
    access: "token",
    needs: ["store"],
    answer: PEM,
    async handle({ producer }) {
      const key = (await producer.fleet.store().keys()).find(({ current }) => current);
      if (!key) throw new Refusal(503, "no finalizer has started yet, so there is no key", { "retry-after": "1" });
      return key.pem;
    },
  },
  {
    name: "listKeys",
    method: "GET",
    path: "/v1/keys",
    summary: "Every public key that has signed",
    access: "token",
    needs: ["store"],
    answer: keysSchema,
    handle: async ({ producer }) => ({ keys: await producer.fleet.store().keys() }),
  },
];
