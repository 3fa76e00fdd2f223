import { expect, test } from "vitest";
import { layer, setUp } from "../testing/set-up.ts";
import { mirrorFiles } from "./mirrors.ts";

const MAVEN = `<?xml version="1.0" encoding="UTF-8"?>
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <!-- SECRET -->
  <servers><server><id>corp</id><password>SECRET</password></server></servers>
  <mirrors><mirror><id>corp</id><mirrorOf>*</mirrorOf><url>https://me:SECRET@\${env.MIRROR}/a&amp;b</url></mirror></mirrors>
  <proxies><proxy><host>proxy.example</host><username>SECRET</username><password>SECRET</password></proxy></proxies>
  <profiles><profile><id>p</id><properties><gpg.passphrase>SECRET</gpg.passphrase></properties></profile></profiles>
</settings>
`;
const CARGO = `[source.crates-io]
replace-with = "corp"

[source.corp]
registry = "sparse+https://me:SECRET@crates.example/"

[registries.own]
index = "sparse+https://own.example/"
token = "SECRET"
`;
const homeWith = (saved = (text) => text) =>
  layer({
    ".m2/settings.xml": saved(MAVEN),
    ".cargo/config.toml": saved(CARGO),
    ".config/go/env": saved("GOPROXY=https://me:SECRET@go.example\n"),
    ".gradle/gradle.properties": saved(
      "systemProp.https.proxyHost=gradle.example\nsystemProp.https.proxyPassword=SECRET\n",
    ),
    ".npmrc": "registry=https://npm.example/",
  });

test("the mirrors of Maven, Gradle, Cargo, Go and Yarn reach a command, and their passwords do not", async () => {
  const unset = {
    CARGO_HOME: "",
    GRADLE_USER_HOME: "",
    GOENV: "",
    XDG_CONFIG_HOME: "",
    npm_config_registry: "",
    npm_config_userconfig: "",
  };
  const { say } = await setUp({ env: { ...unset, HOME: homeWith(), MIRROR: "maven.example" } });
  const seen = await say(
    "env; cat ~/.m2/settings.xml ~/.yarnrc.yml ~/.gradle/*.properties ~/.gradle/init.d/* ../.cargo/config.toml",
    {
      network: true,
    },
  );
  expect(seen).not.toMatch(/SECRET|(proxy|gradle)\.example/);
  for (const expected of [
    "<mirror><id>corp</id><mirrorOf>*</mirrorOf><url>https://maven.example/a&amp;b</url></mirror>",
    "<protocol>https</protocol><host>127.0.0.1</host>",
    "it.url = 'https://maven.example/a&b'",
    "systemProp.https.proxyHost=127.0.0.1",
    'registry = "sparse+https://crates.example/"',
    'index = "sparse+https://own.example/"',
    "GOPROXY=https://go.example",
    'npmRegistryServer: "https://npm.example/"',
  ]) {
    expect(seen).toContain(expected);
  }
});

test("settings with a byte order mark and CRLF read as clean ones, and broken ones pass nothing on", () => {
  const read = (home) => mirrorFiles({ VETO_TOOLS: home }, home);
  expect(read(homeWith((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`))).toEqual(read(homeWith()));
  expect(Object.keys(read(homeWith((text) => `${text}<[`)))).toEqual(["home/.gradle/gradle.properties"]);
});
