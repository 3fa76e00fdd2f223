// Every server here is the test's own, on loopback, and no name is looked up for real.
import dns from "node:dns/promises";
import { once } from "node:events";
import { createServer } from "node:http";
import { isIP } from "node:net";
import { dirname } from "node:path";
import { toolsFolder } from "@veto/installation";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { layer, setUp } from "../testing/set-up.ts";
import { workerHome } from "../testing/workers.ts";

beforeEach(() => {
  const lookup = vi.spyOn(dns, "lookup").mockImplementation(async (host) => {
    if (host.endsWith(".invalid")) throw new Error("ENOTFOUND");
    return [{ address: isIP(host) ? host : "127.0.0.1", family: 4 }];
  });
  return () => lookup.mockRestore();
});

const UNSET = Object.fromEntries(Object.keys(process.env).flatMap((name) => (/proxy/i.test(name) ? [[name, ""]] : [])));

/** It answers /status/N with that status, /to/URL with a redirect, and anything else with what it was asked for. */
async function serve() {
  const server = createServer(({ url, headers }, response) => {
    const [, verb, rest] = /^\/(status|to)\/(.*)/.exec(url) ?? [];
    if (verb === "to") response.writeHead(302, { location: rest });
    if (verb === "status") response.writeHead(Number(rest));
    response.end(`got ${url}${headers["proxy-authorization"] ? " with a login" : ""}\n`);
  });
  const seen = { connections: 0, port: 0 };
  server.on("connection", () => seen.connections++);
  server.on("connect", (_request, socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  seen.port = server.address().port;
  return seen;
}

async function online(env, script) {
  const { run } = await setUp({
    env: { ...UNSET, HOME: layer(), VETO_TOOLS: dirname(toolsFolder(process.env)), ...env },
  });
  const { log, hosts } = await run(script, { network: true });
  return { log: String(log), hosts };
}

test("an install reaches the worker's registry and the operator's hosts, with a proxy or without one", async () => {
  const [registry, named] = [await serve(), await serve()];
  const env = {
    npm_config_registry: `http://127.0.0.1:${registry.port}/`,
    VETO_BOOTSTRAP_HOSTS: `git.corp:${named.port}`,
  };
  const { log, hosts } = await online(
    env,
    `curl -s http://127.0.0.1:${registry.port}/proxied; curl -s --noproxy '*' http://127.0.0.1:${registry.port}/direct
     curl -s --proxytunnel http://git.corp:${named.port}/tunnelled
     node -e 'fetch("http://git.corp:${named.port}/unaware").then((it) => it.text()).then(console.log)'`,
  );
  expect(log.trim()).toBe("got /proxied\ngot /direct\ngot /tunnelled\ngot /unaware");
  expect(hosts).toEqual({ reached: [`127.0.0.1:${registry.port}`, `git.corp:${named.port}`], refused: [], failed: [] });
});

test("any other port of the worker's is refused by name: under any spelling, in a tunnel, and after a redirect", async () => {
  const [registry, other] = [await serve(), await serve()];
  const { log, hosts } = await online(
    { npm_config_registry: `http://registry.corp:${registry.port}/` },
    `for host in 127.0.0.1 localhost '[::ffff:127.0.0.1]' looks-public.example; do
       for how in --get --proxytunnel '--noproxy *'; do (set -f; curl -gs $how http://$host:${other.port}/); done
     done
     curl -sL http://registry.corp:${registry.port}/to/http://registry.corp:${other.port}/
     curl -s --noproxy '*' http://another-name.example:${registry.port}/`,
  );
  expect([other.connections, registry.connections]).toEqual([0, 1]);
  expect(hosts.refused).toEqual([
    `127.0.0.1:${other.port}`,
    `another-name.example:${registry.port}`,
    ...["localhost", "looks-public.example", "registry.corp"].map((host) => `${host}:${other.port}`),
  ]);
  expect(log).toMatch(new RegExp(`\\[veto\\] localhost:${other.port} .*VETO_BOOTSTRAP_HOSTS`));
});

test("a host that is down, unknown or overloaded has failed, and one that says 404 has not", async () => {
  const { port } = await serve();
  const closed = createServer().listen(0, "127.0.0.1");
  await once(closed, "listening");
  const down = closed.address().port;
  await once(closed.close(), "close");
  const { hosts } = await online(
    { VETO_BOOTSTRAP_HOSTS: "127.0.0.1" },
    `curl -s http://a.corp:${port}/status/503 http://b.corp:${port}/status/429 http://c.corp:${port}/status/404
     curl -s http://d.corp:${down}/ https://e.corp:${down}/ https://f.invalid/`,
  );
  expect(hosts.failed).toEqual([
    `a.corp:${port}`,
    `b.corp:${port}`,
    `d.corp:${down}`,
    `e.corp:${down}`,
    "f.invalid:443",
  ]);
  expect(hosts.reached).toEqual(["a", "b", "c"].map((name) => `${name}.corp:${port}`));
});

test("the worker's proxy is used with its login, which no command sees, and only for what the rules allow", async () => {
  const [proxy, other] = [await serve(), await serve()];
  const address = `127.0.0.1:${proxy.port}`;
  const { log, hosts } = await online(
    { http_proxy: `http://me:SECRET@${address}`, https_proxy: address },
    `env; curl -s http://one.invalid/a; curl -s --proxy ${address} http://two.invalid/b; curl -s https://three.invalid/
     curl -s --proxy ${address} http://private.corp:${other.port}/c`,
  );
  expect(log).toContain("got http://one.invalid/a with a login\ngot http://two.invalid/b with a login\n");
  expect(log).not.toMatch(/SECRET|got .*private/);
  expect(hosts).toMatchObject({ refused: [`private.corp:${other.port}`], failed: ["three.invalid:443"] });
});

test("malformed requests get an error, and the gateway goes on", async () => {
  const { port } = await serve();
  const requests = [
    `GET http://%E0@127.0.0.1:${port}/ HTTP/1.1`,
    "CONNECT a%20b:1 HTTP/1.1",
    "GET / HTTP/1.1",
    "nonsense",
  ];
  const send = `const socket = net.connect(new URL(process.env.http_proxy).port).once("data", (it) => { console.log(String(it).slice(9, 12)); socket.destroy(); });
    socket.write(process.argv[1] + "\\r\\nHost: a\\r\\n\\r\\n"); dgram.createSocket("udp4").unref().send("nonsense", 53)`;
  const script = requests.map((request) => `node -e '${send}' '${request}'`).join("\n");
  const { log } = await online(
    { VETO_BOOTSTRAP_HOSTS: `127.0.0.1:${port}` },
    `${script}\ncurl -s http://127.0.0.1:${port}/`,
  );
  expect(log).toBe("400\n400\n400\n400\ngot /\n");
});

test("it needs no root", async () => {
  const [named, other] = [await serve(), await serve()];
  const { finish, home } = workerHome({ ordinary: true });
  const env = { PATH: `${home}/programs:${process.env.PATH}`, VETO_BOOTSTRAP_HOSTS: `127.0.0.1:${named.port}` };
  const run = `curl -sf http://127.0.0.1:${other.port}/; curl -s http://127.0.0.1:${named.port}/`;
  const [, result] = await finish({ options: { env }, commands: [{ run, network: true }] });
  expect(result.hosts).toEqual({
    reached: [`127.0.0.1:${named.port}`],
    refused: [`127.0.0.1:${other.port}`],
    failed: [],
  });
});
