import { problem, scriptedServer } from "@veto/client/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../../../test/support/scratch.ts";
import { fixture, PATCH } from "./testing/samples.ts";

async function fixtureWithReview() {
  const user = fixture();
  await user.run(["review", "--patch", "-", "--id", "a"], { stdin: PATCH });
  writeFiles(user.data, { token: "secret\n" });
  return user;
}

/** Whatever runs at the default address is not this test's, so requests for it go to a server that is. */
function standInForDefault({ url }) {
  const { fetch } = globalThis;
  vi.stubGlobal("fetch", (address, options) => fetch(url + new URL(address).pathname, options));
  onTestFinished(() => vi.unstubAllGlobals());
}

test("a VETO_URL that cannot be reached is an error, though the local store has the review", async () => {
  const { run } = await fixtureWithReview();
  const server = await scriptedServer("drop");
  const result = await run(["show", "a"], { env: { VETO_URL: server.url } });
  expect(result).toMatchObject({ code: 2, out: "", err: expect.stringContaining(`cannot reach ${server.url}`) });
});

test("with no VETO_URL, a fleet that is running answers, and the local store does once it has stopped", async () => {
  const { run } = await fixtureWithReview();
  const server = await scriptedServer(problem(401, "unknown token", { connection: "close" }));
  standInForDefault(server);
  expect(await run(["show", "a"])).toMatchObject({ code: 2, err: expect.stringContaining("unknown token") });
  await server.close();
  expect(await run(["show", "a"])).toMatchObject({ code: 0, err: expect.stringContaining("No fleet is running") });
});
