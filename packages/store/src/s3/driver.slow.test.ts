import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { InputError } from "@veto/core";
import { patchReport } from "@veto/core/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startS3 } from "../../../../test/support/s3.ts";
import { openStore, StoreError } from "../index.ts";
import { newSigner, save, storeContract } from "../testing/contract-suite.ts";

let s3 = null;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3?.stop());

function newPlace() {
  const location = `${s3.location}/a b+é/${randomUUID()}`;
  return async () => {
    const store = await openStore(location, s3.env);
    onTestFinished(() => store.close());
    return store;
  };
}

describe("the contract, on SeaweedFS", () => storeContract(newPlace));

test("a wrong secret is named, and is not taken for an empty store", async () => {
  const opening = openStore(s3.location, { ...s3.env, AWS_SECRET_ACCESS_KEY: "wrong" });
  await expect(opening).rejects.toMatchObject({
    name: "StoreError",
    message: expect.stringContaining("SignatureDoesNotMatch"),
  });
});

test.each([
  [{ AWS_SECRET_ACCESS_KEY: "" }, "set both"],
  [{ AWS_ENDPOINT_URL_S3: "", AWS_ENDPOINT_URL: "127.0.0.1" }, "starts with http"],
])("the settings %o are refused", async (env, message) => {
  await expect(openStore(s3.location, { ...s3.env, ...env })).rejects.toThrow(message);
});

test("a server that hangs or dies gives errors, never absences, and the store resumes unaided", async () => {
  const open = newPlace();
  const store = await open();
  const tenant = store.tenant("default");
  const [{ envelope }] = await save([patchReport("a")], { store, signer: newSigner() });

  s3.pause();
  await expect(store.probe()).rejects.toThrow("did not answer within two seconds");
  await expect(tenant.review("a")).rejects.toThrow(StoreError);
  s3.resume();
  await expect.poll(() => store.probe()).toBeUndefined();

  await s3.kill();
  const calls = [open, store.tenants, () => tenant.review("a"), () => tenant.blobs.put(Buffer.from("log"))];
  for (const call of calls) await expect(call()).rejects.toThrow(StoreError);
  await s3.restart();
  await expect.poll(() => tenant.review("a")).toMatchObject({ envelope });
});

describe("conditional writes", () => {
  /** A server in memory. `onConditional(exists)` gives the status for a conditional write; 200 stores it. */
  async function openOn(onConditional) {
    const objects = new Map();
    const server = createServer(async (request, response) => {
      const [path] = request.url.split("?");
      const body = await text(request);
      if (request.method === "GET") {
        return response
          .writeHead(objects.has(path) ? 200 : 404)
          .end(objects.get(path) ?? "<Error><Code>NoSuchKey</Code></Error>");
      }
      const status = request.headers["if-none-match"] ? onConditional(objects.has(path)) : 200;
      if (status === 200) objects.set(path, body);
      response.writeHead(status).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return openStore("s3://bucket", { ...s3.env, AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${server.address().port}` });
  }

  test.each([
    ["ignores the condition", () => 200],
    ["does not implement it", () => 501],
    ["refuses every such write", () => 412],
  ])("a server that %s is refused", async (_, onConditional) => {
    await expect(openOn(onConditional)).rejects.toThrow(InputError);
  });

  test("a conflict with a write under way is tried again", async () => {
    let conflicts = 4;
    const store = await openOn((exists) => (conflicts-- > 0 ? 409 : exists ? 412 : 200));
    await expect(store.probe()).resolves.toBeUndefined();
  });
});
