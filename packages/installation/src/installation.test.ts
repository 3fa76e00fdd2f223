import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { createOnce, dataFolder, findProgram } from "./index.ts";

test("all who race to make a secret get the same one, which only its owner can read", async () => {
  const path = join(scratchFolder(), "keys/secret");
  const texts = await Promise.all(["a", "b", "c"].map((text) => createOnce(path, () => text)));
  expect(new Set([...texts, await createOnce(path, () => "later")]).size).toBe(1);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readdirSync(dirname(path))).toEqual(["secret"]);
});

test("a program on PATH comes before an installed one", () => {
  const folder = scratchFolder();
  writeFiles(folder, {
    "path/a": { script: "" },
    "path/b": "not executable",
    "tools/bin/a": { script: "" },
    "tools/bin/b": { script: "" },
  });
  const env = { PATH: join(folder, "path"), VETO_TOOLS: join(folder, "tools") };
  expect(["a", "b", "c"].map((name) => findProgram(name, env))).toEqual([
    join(folder, "path/a"),
    join(folder, "tools/bin/b"),
    undefined,
  ]);
});

test("the data folder is VETO_DATA, or in the user's state folder", () => {
  expect([dataFolder({ VETO_DATA: "/d", XDG_STATE_HOME: "/s" }), dataFolder({ XDG_STATE_HOME: "/s" })]).toEqual([
    "/d",
    "/s/veto",
  ]);
});
