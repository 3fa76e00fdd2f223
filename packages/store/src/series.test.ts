import { rmSync } from "node:fs";
import { join } from "node:path";
import { standingOf } from "@veto/core";
import { attemptReport } from "@veto/core/testing";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { DamageError, openStore } from "./index.ts";
import { pathsOf } from "./layout.ts";
import { newSigner, range, save } from "./testing/contract-suite.ts";

async function seriesOf(reports) {
  const finalizer = { store: await openStore(scratchFolder(), {}), signer: newSigner() };
  return { ...finalizer, results: await save(reports, finalizer) };
}

test("each standing is that of the whole series, with defaulted scores and withdrawn attempts in it", async () => {
  const scores = ["withdrawn", 0.1, "NaN", 0.1, "withdrawn", 0.11, 7, 1, 1];
  const { store, results } = await seriesOf(
    scores.map((score, n) => attemptReport(`r${n}`, score, score === "withdrawn" ? { cancelled: score } : {})),
  );
  const attempts = await store.tenant("default").series("loop");
  const standings = results.map(({ manifest }) => manifest.series);
  expect(standings).toEqual(scores.map((_, n) => standingOf("loop", attempts.slice(0, n + 1))));
  expect(standings[3]).toMatchObject({ score_history: [0.1, 0.5, 0.1], plateau: true });
});

test("an attempt reads one record, however long the series is", async () => {
  const { store, signer } = await seriesOf(range(100).map((n) => attemptReport(`r${n}`, n / 100)));
  const [get, stat] = ["get", "stat"].map((method) => vi.spyOn(store.driver.objects, method));
  const [{ manifest }] = await save([attemptReport("last", 1)], { store, signer });
  expect(manifest.series).toMatchObject({ attempt: 101, score_history: { length: 101 } });
  expect(get).toHaveBeenCalledOnce();
  expect(stat.mock.calls.length).toBeLessThan(16);
});

test("a record that is missing is damage, not a shorter history", async () => {
  const { store } = await seriesOf(range(3).map((n) => attemptReport(`r${n}`, 0.5)));
  rmSync(join(store.location, pathsOf("default").attempt("loop", 2)));
  await expect(store.tenant("default").series("loop")).rejects.toThrow(DamageError);
});
