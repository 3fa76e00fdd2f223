import { expect, test } from "vitest";
import { versionIn } from "./toolchain.ts";

test.each([
  ["node", "v22.3.0\n", "22.3.0"],
  ["npm", "npm warn cli npm v11.0.0 does not support Node.js v18.1.0\n11.0.1\n", "11.0.1"],
  ["go", "go version go1.21 linux/amd64", "1.21"],
  ["python", "Python 3.13.0rc1\r\n", "3.13.0"],
  ["java", 'Picked up JAVA_TOOL_OPTIONS: -Xmx1.5g\nopenjdk version "21" 2023-09-19\nbuild 21.1', "21"],
  ["java", 'java version "1.8.0_292"', "8.0"],
  ["perl", "This is perl 5, version 36, subversion 0 (v5.36.0)", "5.36.0"],
  ["less", "less 590 (GNU regular expressions)", "590"],
  ["true", "", undefined],
])("%s: %j is %s", (tool, output, version) => {
  expect(versionIn(output, tool)).toBe(version);
});
