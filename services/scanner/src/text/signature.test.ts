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
  ["no user '<*>' here", "no user 'alice' here", "no user 'Bob van Dam' here"],
  ['"<*>" isn\'t in `<*>`', '"alice" isn\'t in `staff`', '"bob" isn\'t in `a.b`'],
  ["KeyError: '<*>'", "KeyError: 'town'", "KeyError: 'street'"],
  ['error: "no queue ‘<*>’"', 'error: "no queue ‘mail’"', 'error: "no queue ‘bills’"'],
  ["took <*> ms", "took 404 ms", "took 503 ms"],
  ["query returned <*> rows", "query returned 404 rows", "query returned 503 rows"],
  ["expected <*>, got <*>", "expected 750, got 500", "expected 1, got 2"],
  ["order <*>: no stock", "order 404: no stock", "order 503: no stock"],
])("one fault has the one signature %j", (signature, ...texts) => {
  for (const text of texts) expect(signatureOf(redact(text))).toBe(signature);
});

test.each([
  'dial failed: "connection refused"',
  "failed with 'ECONNRESET'",
  '{"error":"timeout","retry":false}',
  "can't reach the users' table, and won't try",
  "Unexpected token: } in the basic settings",
  "ERR_UNHANDLED_REJECTION_IN_THE_XMLHttpRequestUpload",
  "接続が拒否されました",
])("the words of %j all stay", (text) => {
  expect(signatureOf(redact(text))).toBe(text);
});

test.each([
  "HTTP N",
  "HTTP\u00a0N",
  "upstream answered HTTP/2 N",
  "Request failed with status code N",
  '{"statusCode":N}',
  "status=N after the retry",
  "upstream returned N",
  "got N from billing",
  "GET /orders N",
  "POST https://billing.example/pay failed: N",
  "N Client Error: no",
])("%j keeps its status", (text) => {
  for (const status of ["404", "503"]) expect(signatureOf(text.replace("N", status))).toContain(status);
});

test("a status is known by its phrase, or by a field of its own", () => {
  expect(signatureOf("job 17: 503 Service Unavailable")).toBe("job <*>: 503 Service Unavailable");
  expect(signatureOf("request failed", { status: "404" })).toBe("HTTP 404: request failed");
  expect(signatureOf("status 404", { status: "404" })).toBe("status 404");
});

test("a test's title keeps its quoted names", () => {
  expect(signatureOf('parses "abc"', { keepsNames: true })).toBe('parses "abc"');
});

test.each([
  ["no such user 'alice'", "no such user"],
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
