// The repository of the tutorial. It has tests and a short history, and knows nothing of Veto.
const PACKAGE = { name: "shop", private: true, type: "module", scripts: { test: "node --test" } };

const testFile = (name, claim) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${name}.js";

${claim}
`;

const FIRST_COMMIT = {
  "package.json": `${JSON.stringify(PACKAGE, null, 2)}\n`,
  "src/shipping.js": `// Each kilogram that is started costs 250 cents.
export function shipping(grams) {
  return Math.ceil(grams / 1000) * 250;
}
`,
  "src/total.js": "export function total(price, count) {\n  return price * count;\n}\n",
  "test/shipping.test.js": testFile("shipping", `test("ships a parcel", () => assert.equal(shipping(1200), 500));`),
};

const LATER_COMMITS = [
  {
    "test/total.test.js": testFile("total", `test("totals an order", () => assert.equal(total(300, 4), 1200));`),
  },
  { "README.md": "# shop\n\nPrices and shipping.\n" },
];

/** Makes `owner/shop` and the accounts that work on it. Returns each account's token. */
export async function createShop(gitea) {
  const [veto, agent, maintainer] = [
    await gitea.user("veto"),
    await gitea.user("agent"),
    await gitea.user("maintainer"),
  ];
  const members = [
    [veto, "admin"],
    [agent, "write"],
    [maintainer, "admin"],
  ];
  const repo = await gitea.repository("shop", { files: FIRST_COMMIT, members, isProtected: false });
  for (const edits of LATER_COMMITS) await repo.commit("main", edits);
  await repo.push("main");
  return { owner: gitea.owner.token, veto: veto.token, agent: agent.token, maintainer: maintainer.token };
}
