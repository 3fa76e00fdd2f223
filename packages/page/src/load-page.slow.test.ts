import { expect, test } from "vitest";
import { loadPage } from "./index.ts";

test("every file that the page names is one that is served", async () => {
  const { files } = await loadPage();
  const html = files.find(({ route }) => route === "/").body.toString();
  const named = [...html.matchAll(/(?:src|href)="([^"]*)"/g)].map(([, path]) => `/${path}`);
  expect(["/", ...named].sort()).toEqual(files.map(({ route }) => route).sort());
});

test("the policy allows no source but the producer, and no inline code", async () => {
  const directives = (await loadPage()).contentSecurityPolicy.split("; ").map((directive) => directive.split(" "));
  expect(directives).toContainEqual(["default-src", "'none'"]);
  expect(new Set(directives.flatMap(([, ...sources]) => sources))).toEqual(new Set(["'none'", "'self'", "'script'"]));
});
