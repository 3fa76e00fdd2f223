import { expect, test } from "vitest";
import { imagePrefixSchema, isImageAllowed, parseImage } from "./image.ts";
import { resolvePolicy } from "./policy/resolve.ts";

const DIGEST = `sha256:${"a".repeat(64)}`;

test.each([
  ["node", { name: "docker.io/library/node", tag: "latest" }],
  ["node:22.1", { name: "docker.io/library/node", tag: "22.1" }],
  ["index.docker.io/bitnami/redis:7", { name: "docker.io/bitnami/redis", tag: "7" }],
  ["localhost:5000/ci", { name: "localhost:5000/ci", tag: "latest" }],
  [`Registry.Example/team/ci:V1@${DIGEST}`, { name: "registry.example/team/ci", tag: "V1", digest: DIGEST }],
])("%s is %j", (text, reference) => {
  expect(parseImage(text)).toEqual(reference);
});

test.each([
  "",
  "-x",
  "Node",
  "a//b",
  "r.example/team/../ci",
  "https://r.example/ci",
  "u:p@r.example/ci",
  "ci@sha256:1",
  "r.example/",
])("%j is no image", (text) => expect(parseImage(text)).toBeUndefined());

test.each([
  ["*", "node", true],
  ["r.example", "r.example/team/ci", true],
  ["r.example/team/", "r.example/team/ci:1", true],
  ["r.example/team", "r.example/team-b/ci", false],
  ["r.example", "r.example.net/ci", false],
  ["r.example", "r.example:5000/ci", false],
  ["r.example", "docker.io/r.example", false],
  ["docker.io/library", "postgres:17", true],
  ["postgres", "postgres:17", true],
  ["postgres", "postgres/other", false],
  ["docker.io/bitnami", "bitnami/redis", true],
])("whether the prefix %s allows %s is %s", (prefix, image, allowed) => {
  expect(isImageAllowed(parseImage(image), [imagePrefixSchema.parse(prefix)])).toBe(allowed);
});

test.each([
  [{ toolchain: { python: 3.1 } }, "in quotes"],
  [{ image: "https://r.example/ci" }, "no scheme"],
  [{ services: { db: { ready: "true" } } }, "needs run or image"],
  [{ test: { run: "true", services: ["db"] } }, "needs the service db"],
])("the policy %j is refused", (policy, message) => {
  expect(() => resolvePolicy({}, Buffer.from(JSON.stringify(policy)))).toThrow(message);
});
