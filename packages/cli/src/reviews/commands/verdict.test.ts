import { expect, test } from "vitest";
import { veto } from "../../testing/run.ts";

const verdict = (stdin, ...flags) => veto(["verdict", "-", ...flags], { stdin });

test("a reply that rejects is still a readable reply", async () => {
  const reply = '\ufeffNo.\r\n{"pass": "No", "score": 7, "reasons": "slow", "next_hint": "cache it\\nsoon"}\r\n';
  const { code, out } = await verdict(reply, "--json");
  expect([code, JSON.parse(out)]).toEqual([
    0,
    { pass: false, score: 1, reasons: ["slow"], next_hint: "cache it\nsoon" },
  ]);
  expect((await verdict(reply)).out).toBe(
    "pass       false\nscore      1 (clamped)\nreason     slow\nnext_hint  cache it\n           soon\n",
  );
});

test("an invalid reply is exit 1, under the rules that the flags choose", async () => {
  const { code, out } = await verdict("{pass: 'maybe'}", "--json");
  expect([code, JSON.parse(out).error.code]).toEqual([1, "review_invalid"]);
  expect((await verdict("{pass: 'maybe'}", "--coerce", "Lenient")).code).toBe(0);
  expect(await verdict("So: {pass: true}", "--bare")).toMatchObject({ code: 1, out: expect.stringContaining("bare") });
  expect((await verdict(`{pass: true}${" ".repeat(300_000)}`)).out).toContain("larger than");
});

test("a missing file and an unknown mode are bad usage", async () => {
  expect(await veto(["verdict", "no-such-reply.txt", "--json"])).toMatchObject({ code: 2, out: "" });
  expect(await verdict("{pass: true}", "--coerce", "loose")).toMatchObject({ code: 2, out: "" });
});
