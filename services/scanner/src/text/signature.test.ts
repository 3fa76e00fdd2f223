import fc from "fast-check";
import { expect, test } from "vitest";
import { redact } from "./redact.ts";
import { signatureOf, symptomOf } from "./signature.ts";

test.each([
  [
    "job <*> failed",
    "job 8f14e45f-ceea-467f-a0e6-1b2c3d4e5f60 failed",
    "job abcdefab-CEEA-467f-a0e6-1b2c3d4e5f60 failed",
  ],
  ["no commit <*>", "no commit 4f2a91c", "no commit 1234567", "no commit deadbeef", `no commit ${"ab12".repeat(10)}`],
  ["review <*> lost", "review 01JFX3ZK8Q4N7V2M5T9R6W1B0C lost", "review VxStGXRq_ZjdHiBk-myT lost"],
  ["task_<*> on worker-<*>", "task_9f3a77 on worker-3", "task_00c1 on worker-eu2-17"],
  ["ECONNREFUSED <*>", "ECONNREFUSED 127.0.0.1:5432", "ECONNREFUSED 10.2.0.17:61001"],
  ["late at <*>", "late at 2026-01-02T03:04:05.678Z", "late at 2026-11-30 23:59:01+02:00", "late at 1767225600"],
  ["late at <*> GMT", "late at Mon, 05 Jan 2026 10:00:00 GMT", "late at Tue Feb 17 2026 9:15:00 PM GMT"],
  ["took <*>, got <*>", "took 300ms, got -1", "took  1.5s,\tgot 20"],
  ["open '<*>'", "open '/tmp/build-XyZabc/out.js'", "open '/private/var/folders/zz/T/a'"],
  ["no session_id=<*> here", "no session_id=qwerty here", "no session_id=k here"],
  ["no café here", "no cafe\u0301\u00a0here"],
  ["bad token=<*>", "bad token=hunter", "bad token=other"],
])("one fault has the one signature %j", (signature, ...texts) => {
  for (const text of texts) expect(signatureOf(redact(text))).toBe(signature);
});

test.each([
  "Cannot read properties of undefined (reading 'getElementsByTagName')",
  "Cannot find module '/srv/app/left-pad'",
  "Unexpected token: } in the basic settings",
  "ERR_UNHANDLED_REJECTION_IN_THE_XMLHttpRequestUpload",
  "接続が拒否されました",
])("the words of %j all stay", (text) => {
  expect(signatureOf(redact(text))).toBe(text);
});

test.each([
  ["connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED"],
  ["order 17:  the total is  negative (-3)", "the total is  negative"],
  ["no stock\nfor a much longer second line", "no stock"],
  ["500 502", undefined],
])("the symptom of %j is %j", (text, symptom) => {
  expect(symptomOf(redact(text))).toBe(symptom);
});

test("a symptom always occurs in the text that it came from", () => {
  const word = fc.oneof(fc.string(), fc.uuid(), fc.constantFrom("token=", "/tmp/x", "\n", "failed", "<*>", "Jan 5"));
  const property = fc.property(fc.array(word), (words) => {
    expect(words.join(" ")).toContain(symptomOf(redact(words.join(" "))) ?? "");
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});
