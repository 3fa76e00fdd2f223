import { expect, test } from "vitest";
import { judgedPlainly } from "../testing/judged.ts";

const figures = (covered, total = 100_000) => ({
  canned: JSON.stringify({ total: { lines: { covered, total, pct: 100 } } }),
});
const review = (base, head, floors = { lines: 80 }) =>
  judgedPlainly({
    base,
    head,
    policy: { test: { run: "cp canned c.json || true" }, coverage: { format: "istanbul", path: "c.json", ...floors } },
  });

test("a change on its floor needs no control", async () => {
  expect(await review(figures(90_000), figures(80_000))).toMatchObject({ codes: [], ran: ["tests:head"] });
});

test("a figure that would round up to the floor misses it", async () => {
  expect(await review(figures(80_000), figures(79_999))).toMatchObject({
    codes: ["coverage_low"],
    message: expect.stringContaining("79.99% (79999 of 100000), under the floor of 80%"),
    coverage: { lines: { floor: 80, base: { covered: 80_000 } } },
  });
});

test("a floor that the base misses too is charged only to a change that lowers the figure", async () => {
  expect(await review(figures(1, 2), figures(2, 4))).toMatchObject({ codes: [], warned: ["coverage_low_on_base"] });
  expect((await review(figures(1, 2), figures(49_999))).codes).toEqual(["coverage_low"]);
});

test.each([
  [
    "a report that only the change lacks",
    figures(1, 1),
    { canned: null, "c.json": figures(1, 1).canned },
    "report_invalid",
  ],
  ["a report that measures nothing", figures(1, 1), figures(0, 0), "report_invalid"],
  ["a report that neither side has", {}, {}, "base_broken"],
  ["a miss beside a base with no figure", {}, figures(1), "base_broken"],
  ["a root commit's miss", undefined, figures(1), "coverage_low"],
])("%s never passes", async (_what, base, head, code) => {
  expect((await review(base, head)).codes).toEqual([code]);
});

test("a floor that the tool does not measure never passes", async () => {
  expect((await review(figures(1, 1), {}, { branches: 1 })).message).toMatch(/no figure for branches/);
});
