import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxOptions } from "./index.ts";
import { layer, setUp } from "./testing/set-up.ts";

test("the data folder and the key files stay hidden inside a folder that the operator mounts", async () => {
  const folder = layer({
    "data/token": "secret",
    signing: "secret",
    secrets: "secret",
    forge: "secret",
    tool: "shown",
  });
  const env = {
    VETO_SANDBOX_MOUNTS: folder,
    VETO_DATA: join(folder, "data"),
    VETO_SIGNING_KEY: join(folder, "signing"),
    VETO_SECRETS_KEY: join(folder, "secrets"),
    VETO_FORGE_KEY: join(folder, "forge"),
  };
  const { say } = await setUp(sandboxOptions(env));
  expect(await say(`find ${folder} -type f -exec cat {} +`)).toBe("shown");
});
