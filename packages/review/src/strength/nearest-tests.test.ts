import { expect, test } from "vitest";
import { besideIt } from "./nearest-tests.ts";

test.each([
  ["core/src/a.js", ["app/test/a.js", "core/test/a.js", "core/test/b.js"], ["core/test/a.js", "core/test/b.js"]],
  ["src/x/a.js", ["src/b.test.js", "src/x/a.test.js"], ["src/x/a.test.js"]],
  ["src/a.js", ["test/a.js", "srcs/b.js"], ["test/a.js", "srcs/b.js"]],
])("beside %s, of %j, are %j", (path, tests, beside) => {
  expect(besideIt(path, tests)).toEqual(beside);
});
