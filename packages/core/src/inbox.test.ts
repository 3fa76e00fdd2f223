import { expect, test } from "vitest";
import { decide } from "./decide.ts";
import { changeNameAhead, inboxAmong } from "./inbox.ts";
import { visible } from "./presentation.ts";
import { retryOf } from "./retry.ts";
import { patchReport } from "./testing/reports.ts";
import { toManifest } from "./to-manifest.ts";

const [HEAD, BASE] = ["a".repeat(40), "b".repeat(40)];
const ASKS = {
  outcome: "inconclusive",
  reasons: [{ code: "signoff_required", owner: "repository" }],
  signoff: { needed: [{ item: "sha256:1", kind: "unchecked", name: "a.rb" }], given: [] },
};

function review(id, minute, task, fields = ASKS) {
  const report = patchReport(id, { accepted_at: `2026-01-01T00:0${minute}:00.000Z` });
  return {
    ...toManifest(report, decide(report, [])),
    task: { kind: "commit", repo: "/srv/app", head: "topic", ...task },
    subject: { head: HEAD, base: BASE },
    ...fields,
  };
}

test("of each change only the latest review waits, in whatever order a store lists them", async () => {
  const reviews = [
    review("replaced", 1, { series: "a" }),
    review("latest", 5, { series: "a", repo: "/srv/app.git" }),
    review("answered", 2, {}),
    review("followed", 3, { follows: "answered" }, { outcome: "passed" }),
    review("numbered", 4, { series: "b", sequence: 2 }),
    review("late", 6, { series: "b", sequence: 1 }, { outcome: "cancelled" }),
    review("replay", 7, { signoffs: { series: "a", items: [] } }),
    review("on disk", 8, { series: "c", labels: { worktree: "true" } }),
  ];
  for (const listed of [reviews, reviews.toReversed()]) {
    expect((await inboxAmong(listed)).map(({ id }) => id)).toEqual(["numbered", "latest"]);
  }
  expect(changeNameAhead(reviews[5].task)).toBeUndefined();
});

test("the review after a sign-off keeps its commits and their names, and its retry takes the base afresh", () => {
  const next = retryOf(review("asks", 1, { base: "release" }), { sameBase: true });
  expect(next).toMatchObject({ head: HEAD, base: BASE, follows: "asks", refs: { head: "topic", base: "release" } });
  const retry = retryOf(review("next", 2, next));
  expect([retry.head, retry.base, retry.follows]).toEqual([HEAD, "release", undefined]);
});

test("what could hide in code is spelled out, and tabs, line ends and emoji are not", () => {
  expect(visible("a\u202eb\u200d\r\u3164\u{e0041}x\ufe0f")).toBe(
    "a⟨U+202E⟩b⟨U+200D⟩⟨U+000D⟩⟨U+3164⟩⟨U+E0041⟩x⟨U+FE0F⟩",
  );
  expect(visible("\té\r\n👩🏽‍💻 ✔️\n")).toBe("\té\r\n👩🏽‍💻 ✔️\n");
});
