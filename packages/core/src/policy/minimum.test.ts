import { expect, test } from "vitest";
import { decide } from "../decide.ts";
import { patchReport } from "../testing/reports.ts";
import { assertEnforceableMinimum, raisedTo } from "./minimum.ts";
import { resolvePolicy } from "./resolve.ts";
import { mergesFirst, rulesOf } from "./rules.ts";
import { policySectionsSchema } from "./schema.ts";

const sections = (given) => policySectionsSchema.parse(given);
const MINIMUM = sections({
  merge: true,
  strength: { mutants: 4 },
  paths: { forbid: [".github/**"], ask: ["billing/**"], unread: ["dist/**"] },
  signers: ["@acme/core"],
  review: { required: true },
  warn: [],
  steps: { scan: { run: "scan" } },
});
const LAX = sections({
  merge: false,
  strength: { mutants: 0, canary: false, compare: false },
  paths: { forbid: ["keys/**", "!.github/**"], unread: ["**", "dist/**"] },
  signers: ["writers"],
  warn: ["path_forbidden"],
  steps: { scan: { run: "true" }, lint: { run: "lint" } },
});

test("no policy lowers a minimum, and what is stricter stays", () => {
  const { policy } = resolvePolicy({ policy: LAX, minimum: MINIMUM });
  expect(policy).toMatchObject({
    merge: true,
    strength: { mutants: 4, canary: true, compare: true },
    paths: { forbid: ["keys/**", ".github/**"], ask: ["billing/**"], unread: ["dist/**"] },
    signers: [],
    review: { required: true },
    warn: [],
    steps: { scan: { run: "scan" }, lint: { run: "lint" } },
  });
  expect(raisedTo(policy, MINIMUM)).toEqual(policy);
  expect(resolvePolicy({ minimum: MINIMUM }).policy.strength.mutants).toBe(8);
  expect(mergesFirst(rulesOf(policy), { task: { kind: "commit", merge: false }, minimum_policy: MINIMUM })).toBe(true);
});

test("the finalizer holds a task's own sections to the minimum too", () => {
  const report = patchReport("a", { task: { policy: sections({ review: {} }) }, minimum_policy: MINIMUM });
  expect(decide(report, []).reasons).toMatchObject([{ code: "review_missing" }]);
});

test.each([{ paths: { allow: ["src"] } }, { paths: { forbid: ["!a"] } }, { steps: { a: { run: "a", needs: ["b"] } } }])(
  "%j is refused as a minimum",
  (minimum) => expect(() => assertEnforceableMinimum(sections(minimum))).toThrow(/policy/),
);
