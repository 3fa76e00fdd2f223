import { expect, test } from "vitest";
import { isPublic, mayReach, normalHost, parseHostRule } from "./addresses.ts";
import { readGatewaySettings } from "./settings.ts";
import { chooseUpstream } from "./upstream.ts";

const PRIVATE = [
  ...["127.0.0.1", "127.255.0.9", "0.0.0.0", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1"],
  ...["169.254.169.254", "100.100.100.200", "168.63.129.16", "192.0.0.192", "198.18.0.1", "224.0.0.1"],
  ...["255.255.255.255", "::", "::1", "fe80::1", "fe80::1%eth0", "fd00:ec2::254", "fec0::1", "ff02::1"],
  ...[
    "::ffff:127.0.0.1",
    "::ffff:a9fe:a9fe",
    "::10.0.0.1",
    "64:ff9b::10.0.0.1",
    "2002:a00:1::",
    "2001::1",
    "a.example",
  ],
];
const PUBLIC = ["1.2.3.4", "172.15.255.255", "172.32.0.0", "2a00::1", "::ffff:1.2.3.4", "64:ff9b::1.2.3.4"];

test("only global addresses are public, however they are written", () => {
  expect([...PRIVATE, ...PUBLIC].filter((address) => isPublic(address))).toEqual(PUBLIC);
});

test("the worker's own networks are private, whatever their range", () => {
  const own = ["1.2.3.9/24", "2a00::9/64"];
  expect(["1.2.3.4", "1.2.4.4", "2a00::1", "2a01::1"].map((one) => isPublic(one, own))).toEqual([
    false,
    true,
    false,
    true,
  ]);
});

test.each([
  ["cdn.example", 443, ["1.2.3.4", "2a00::1"], true],
  ["cdn.example", 443, ["1.2.3.4", "10.0.0.1"], false],
  ["mirror.corp", 8081, ["10.0.0.1"], true],
  ["mirror.corp", 6379, ["10.0.0.1"], false],
  ["x.mirror.corp", 8081, ["10.0.0.1"], false],
  ["10.0.0.1", 8081, ["10.0.0.1"], false],
  ["git.corp", 22, ["10.0.0.7"], true],
  ["localhost", 4873, ["::1", "127.0.0.1"], true],
  ["localhost", 6379, ["::1", "127.0.0.1"], false],
  ["127.0.0.2", 4873, ["127.0.0.2"], false],
])("%s:%i at %j may be reached: %s", (host, port, addresses, expected) => {
  const rules = ["Mirror.Corp.:8081", "10.0.0.7", "127.0.0.1:4873"].map(parseHostRule);
  expect(mayReach({ host, port }, addresses, rules)).toBe(expected);
});

test("a host has one spelling, and what is no host has none", () => {
  expect(["[FD00:0::1]", "[::ffff:7f00:1]", "A.example.", "a b", "", "[fe80::1%eth0]"].map(normalHost)).toEqual([
    ...["fd00::1", "127.0.0.1", "a.example"],
    ...[undefined, undefined, undefined],
  ]);
  expect(["fd00::1", "[fd00::1]:80"].map(parseHostRule)).toEqual([{ host: "fd00::1" }, { host: "fd00::1", port: 80 }]);
});

const settingsWith = ({ env = {}, npm = {}, variables = {}, mirrors = {} }) =>
  readGatewaySettings({ env, npm: new Map(Object.entries(npm)), variables, mirrors });

test.each(["http://a.corp", "a.corp:0", "a.corp:65536", "*.corp", "10.0.0.0/8"])("the entry %s is refused", (entry) => {
  expect(() => settingsWith({ env: { VETO_BOOTSTRAP_HOSTS: ` b.corp:1 ,${entry},` } })).toThrow(/entry 2 of VETO_BOOT/);
});

test("each tool's registries are listed with their ports, and neither a proxy nor a blocked mirror is", () => {
  const { listed } = settingsWith({
    npm: { registry: "https://me:pw@npm.corp/", "@a:registry": "http://10.0.0.1:4873", proxy: "http://proxy.corp" },
    variables: {
      GOPROXY: "http://go.corp:3000,direct",
      PIP_INDEX_URL: "https://pip.corp/simple",
      PIP_PROXY: "http://p",
    },
    mirrors: {
      "home/.m2/settings.xml":
        "<mirror><url>http://0.0.0.0/</url><blocked>true</blocked></mirror><mirror><url>http://mvn.corp:8081/</url></mirror>",
      "cargo.toml": 'registry = "sparse+https://crates.corp/"\nproxy = "http://proxy.corp"\n',
    },
  });
  expect(listed.map(({ host, port }) => `${host}:${port}`)).toEqual(
    "npm.corp:443 10.0.0.1:4873 go.corp:3000 pip.corp:443 mvn.corp:8081 crates.corp:443".split(" "),
  );
});

test.each([
  ["cdn.example", "http://me:pw@proxy.corp:3128"],
  ["notcorp.example", "http://me:pw@proxy.corp:3128"],
  ["a.corp.example", undefined],
  ["corp.example", undefined],
  ["one.example", undefined],
  ["10.1.2.3", undefined],
  ["127.0.0.1", undefined],
])("HTTPS to %s goes through %s", (host, expected) => {
  const env = { HTTPS_PROXY: "me:pw@proxy.corp:3128", no_proxy: ".Corp.example, one.example:443,10.0.0.0/8" };
  expect(chooseUpstream(settingsWith({ env }).upstreams, "https", { host, port: 443 }, [])).toBe(expected);
});

test("a proxy that only Maven has serves public hosts, and no private mirror", () => {
  const mirrors = { "home/.m2/settings.xml": "<proxy><host>proxy.corp</host><port>81</port></proxy>" };
  const via = (address) =>
    chooseUpstream(settingsWith({ mirrors }).upstreams, "https", { host: "a", port: 1 }, [address]);
  expect([via("1.2.3.4"), via("10.0.0.1")]).toEqual(["http://proxy.corp:81", undefined]);
});
