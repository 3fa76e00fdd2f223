import { expect, test } from "vitest";
import { runWithServiceControl } from "./services.ts";

const STEP = { name: "test", run: "npm test", timeout_s: 1, services: ["db"] };

/** `script` has a letter for each run: the service works (w) or fails (f). */
async function play(script, { side = "head", hasBase = true } = {}) {
  const ran = [];
  const runOnce = async ({ run }, request) => {
    const letter = script[ran.push(`${request.side} ${run}`) - 1];
    const serviceFailure = { name: "db", what: "fails", wasReady: false };
    return letter === "w" ? { ending: "exited" } : { ending: "blocked", serviceFailure };
  };
  const result = await runWithServiceControl(runOnce, STEP, { side }, hasBase).catch((fault) => fault);
  expect(ran).toHaveLength(script.length);
  return { result: result.code ?? result.ending, ran };
}

test.each([
  ["w", "exited"],
  ["fww", "exited"],
  ["fwfww", "exited"],
  ["ff", "service_failed"],
  ["fwfwff", "service_failed"],
  ["fwfwfwfwfwf", "blocked"],
])("the change and the base in turns: %s is %s", async (script, result) => {
  expect(await play(script)).toMatchObject({ result });
});

test("the base only has to start the service", async () => {
  expect((await play("fww")).ran).toEqual(["head npm test", "base :", "head npm test"]);
});

test("with no base a failure is nobody's, and the base's own run gets a second start", async () => {
  expect(await play("f", { hasBase: false })).toMatchObject({ result: "service_failed" });
  expect(await play("ff", { side: "base" })).toMatchObject({ result: "blocked" });
});
