import { expect, test } from "vitest";
import { outageIn } from "./outage.ts";

const run = (log, hosts) => ({
  log: Buffer.from(log),
  hosts: hosts && { reached: [], refused: [], failed: [], ...hosts },
});

test.each([
  "npm error code E503",
  "npm error network request to https://registry.example.test/a failed, reason: connect ECONNREFUSED",
  "ERR_PNPM_FETCH_502  GET https://registry.example.test/a",
  'error Error: Request failed "503 Service Unavailable"',
  "ResponseError('too many 503 error responses')",
  "curl: (22) The requested URL returned error: 429",
  "warning: spurious network error (3 tries remaining)",
  "Could not transfer artifact a:b:pom:1 from central: status code: 504",
])("%j is an outage", (log) => {
  expect(outageIn(run(log))).toMatch(/^its log says/);
});

test.each(["npm error code E404", "added 503 packages", "npm error code EUSAGE", "No matching distribution found"])(
  "%j is none",
  (log) => expect(outageIn(run(log))).toBeUndefined(),
);

test("trouble with a host counts only if the base needs that host too", () => {
  const down = run("ECONNREFUSED", { failed: ["a.test:443"] });
  expect([outageIn(down), outageIn(down, ["a.test:443"])]).toEqual(
    Array(2).fill(expect.stringContaining("a.test:443")),
  );
  expect(outageIn(down, ["b.test:443"])).toBeUndefined();
  const refused = run("", { refused: ["db.test:80"] });
  expect(outageIn(refused)).toMatch(/db\.test:80.*VETO_BOOTSTRAP_HOSTS/);
  expect(outageIn(refused, [])).toBeUndefined();
});
