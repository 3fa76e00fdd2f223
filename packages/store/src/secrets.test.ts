import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { openStore } from "./open.ts";

const REPO = "https://example.test/shop.git";

async function storeWithKey(folder, key = "k".repeat(32)) {
  const keys = scratchFolder();
  writeFiles(keys, { key });
  return openStore(folder, { VETO_STORE: folder, VETO_SECRETS_KEY: join(keys, "key") });
}

const filesOf = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

test("a secret belongs to one tenant and one repository, in any spelling of its address", async () => {
  const store = await storeWithKey(scratchFolder());
  const { secrets } = store.tenant("web");
  await secrets.set({ repo: REPO, name: "TOKEN", value: "first value" }, "lead");
  const [first] = await secrets.read("https://EXAMPLE.test/shop/", ["TOKEN", "OTHER"]);
  expect(first).toMatchObject({ name: "TOKEN", value: "first value" });
  expect(await secrets.read("https://example.test/shop2", ["TOKEN"])).toEqual([]);
  expect(await store.tenant("api").secrets.read(REPO, ["TOKEN"])).toEqual([]);

  await secrets.set({ repo: REPO, name: "TOKEN", value: "second value" }, "lead");
  expect((await secrets.read(REPO, ["TOKEN"]))[0].version).not.toBe(first.version);
  expect(await secrets.list()).toEqual([{ repo: REPO, name: "TOKEN", set_by: "lead", set_at: expect.any(String) }]);
  expect(await secrets.remove({ repo: REPO, name: "TOKEN" })).toMatchObject({ name: "TOKEN" });
  expect([await secrets.list(REPO), await secrets.remove({ repo: REPO, name: "TOKEN" })]).toEqual([[], undefined]);
});

test("the store alone gives no value away: not in its files, to another key, or as another tenant's copy", async () => {
  const folder = scratchFolder();
  const store = await storeWithKey(folder);
  for (const tenant of ["api", "web"]) {
    await store.tenant(tenant).secrets.set({ repo: REPO, name: "TOKEN", value: `value of ${tenant}` }, "lead");
  }
  const [api, web] = filesOf(join(folder, "tenants")).sort();
  expect(readFileSync(api, "utf8")).not.toContain("value of");
  const read = async (from) => (await from.tenant("web").secrets.read(REPO, ["TOKEN"]))[0];
  expect((await read(await storeWithKey(folder, "o".repeat(32)))).unreadable).toMatch(/a key other than/);
  copyFileSync(api, web);
  expect((await read(store)).unreadable).toMatch(/damaged/);
});
