import { join } from "node:path";
import { expect, test } from "vitest";
import { layer, setUp } from "../testing/set-up.ts";
import { withoutCredentials } from "./network.ts";
import { readNpmSettings } from "./npmrc.ts";

const NO_NPM_VARIABLES = Object.fromEntries(
  Object.keys(process.env).flatMap((name) => (/^npm_config_/i.test(name) ? [[name, ""]] : [])),
);

test.each([
  ["http://user:SECRET@proxy.example:3128", "http://proxy.example:3128"],
  ["user:SECRET@proxy.example:3128", "proxy.example:3128"],
  ["https://SECRET@registry.example/@scope/", "https://registry.example/@scope/"],
  ["https://me@corp.example:SE/CR,ET@registry.example/", "https://registry.example/"],
  ["https://registry.example/simple?token=SECRET", "https://registry.example/simple"],
  [
    "https://a:SECRET@one.example,https://b:SECRET@two.example,direct",
    "https://one.example,https://two.example,direct",
  ],
  ["https://a:SECRET@one.example https://b:SECRET@two.example", "https://one.example https://two.example"],
  ["https://registry.example:8443/feed@Release/npm/", "https://registry.example:8443/feed@Release/npm/"],
  ["localhost,.corp.example,[::1]", "localhost,.corp.example,[::1]"],
])("%s is passed on as %s", (address, passed) => {
  expect(withoutCredentials(address)).toBe(passed);
});

test("CA and registry settings reach a networked command alone, with no credential and the gateway as its proxy", async () => {
  const authority = join(layer({ "ca.pem": "private authority" }), "ca.pem");
  const home = layer({
    ".npmrc": [
      "registry=https://me:SECRET@registry.example/",
      "@corp:registry=https://corp.example/npm/",
      // biome-ignore lint/suspicious/noTemplateCurlyInString: npm's own syntax
      "@paid:registry=https://${PAID_HOST}/${PAID_TOKEN}/",
      "//corp.example/npm/:_authToken=SECRET",
      "key=SECRET",
      `cafile=${authority}`,
    ].join("\n"),
    ".config/pip/pip.conf": "[global]\nindex-url = https://me:SECRET@pypi.example/simple\n",
  });
  const env = {
    ...NO_NPM_VARIABLES,
    HOME: home,
    https_proxy: "http://me:SECRET@proxy.example:3128",
    npm_config_https_proxy: "http://me:SECRET@npm-proxy.example",
    NPM_TOKEN: "SECRET",
    PAID_HOST: "paid.example",
    PAID_TOKEN: "SECRET",
    CURL_CA_BUNDLE: authority,
  };
  const { say } = await setUp({ env });
  const everything = `env; cat ~/.npmrc ${authority} 2>&1; true`;
  const online = await say(everything, { network: true });
  expect(online).not.toMatch(/SECRET|proxy\.example/);
  for (const expected of [
    "https_proxy=http://127.0.0.1:31280",
    "PIP_INDEX_URL=https://pypi.example/simple",
    "https://paid.example/",
    "private authority",
  ]) {
    expect(online).toContain(expected);
  }
  expect(await say("npm config get registry @corp:registry", { network: true })).toBe(
    "registry=https://registry.example/\n@corp:registry=https://corp.example/npm/",
  );
  expect(await say(everything)).not.toMatch(/SECRET|\.example|private authority/);
});

test("an .npmrc with a byte order mark, CRLF and comments reads as a clean one", () => {
  const home = layer({ ".npmrc": '\uFEFFregistry = "https://r.example/"\r\n\r\n; note\r\nca[]=one\r\nca[]=two\r\n' });
  const settings = readNpmSettings({}, home);
  expect([settings.get("registry"), settings.get("ca")]).toEqual(["https://r.example/", "one\ntwo"]);
});
