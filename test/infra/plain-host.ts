// Stands in for a Docker engine: runs the compose file's services as plain processes, with their own commands, settings
// and health checks. Only what a container would give is changed: host names, ports and the paths of volumes.
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { toolsFolder } from "@veto/installation";
import { parse, stringify } from "yaml";
import { resolvedServices } from "./compose.ts";
import { program, ROOT, read, run } from "./programs.ts";

const PORTS = ["6379", "7380", "7381", "7382", "7383", "7384", "8080", "8333", "8888", "9090", "9333"];
/** SeaweedFS opens a second port this far above each that it is given. */
const GRPC_OFFSET = 10_000;
const ENTRY_POINTS = { redis: [], store: ["weed"], prometheus: ["prometheus"] };

export async function createPlainHost(folder) {
  const veto = installImage(join(folder, "image"));
  const shared = Object.fromEntries(await Promise.all(PORTS.map(async (port) => [port, await freePort()])));
  const running = [];

  /** A second replica gets a port and a data folder of its own. */
  async function container(name, replica) {
    const service = (await resolvedServices(folder))[name];
    const own = service.command[service.command.indexOf("--port") + 1];
    const ports = replica === 1 ? shared : { ...shared, [own]: await freePort() };
    const home = join(folder, `${name}-${replica}`);
    const mounts = { "/var/lib/veto": join(home, "data") };
    for (const { target, source, type } of service.volumes ?? []) {
      if (source) mounts[target] = join(folder, "volumes", type === "bind" ? `${name}-settings` : source);
    }
    for (const path of [home, ...Object.values(mounts)]) mkdirSync(path, { recursive: true });
    const local = (text) =>
      text
        .replace(/0\.0\.0\.0|(?<=[/@])(?:redis|store|producer)(?=:\d)/g, "127.0.0.1")
        .replace(/(?<=^|[=:])\d{4}\b/g, (port) => ports[port] ?? port)
        .replace(new RegExp(`(?<=^|=)(?:${Object.keys(mounts).join("|")})(?=/|$)`), (path) => mounts[path]);
    const settings = Object.entries({ VETO_DATA: "/var/lib/veto", ...service.environment });
    const env = {
      PATH: `${dirname(process.execPath)}:${process.env.PATH}:${toolsFolder(process.env)}`,
      HOME: home,
      ...Object.fromEntries(settings.map(([key, value]) => [key, local(value)])),
    };
    const entry = service.build ? [process.execPath, veto] : ENTRY_POINTS[name];
    return { service, entry, local, options: { env, cwd: home }, port: ports[own] };
  }

  async function start(name, replica = 1) {
    const { service, entry, local, options, port } = await container(name, replica);
    const [command, ...args] = [...entry, ...service.command.map(local)];
    const child = spawn(command.includes("/") ? command : program(command), args, options);
    const instance = { name, port, child, log: "", exited: once(child, "exit") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (instance.log += chunk));
    running.push(instance);
    const [, check, ...checkArgs] = service.healthcheck.test.map(local);
    instance.isHealthy = async () => (await run(check, checkArgs, options)).code === 0;
    while (!(await instance.isHealthy())) {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${name} ended:\n${instance.log}`);
      await sleep(200);
    }
    return instance;
  }

  /** `docker compose exec NAME veto ARGS`. There, the default VETO_URL is the container's own port 7380. */
  async function runIn(name, args) {
    const { entry, local, options } = await container(name, 1);
    const env = name === "producer" ? { ...options.env, VETO_URL: urlOf(7380) } : options.env;
    return run(entry[0], [...entry.slice(1), ...args.map(local)], { ...options, env });
  }

  /** There is no Docker to answer DNS queries, so each job is given the replicas that it would have found. */
  function writePrometheusSettings() {
    const target = join(folder, "volumes/prometheus-settings");
    cpSync(join(ROOT, "infra/prometheus"), target, { recursive: true });
    const settings = parse(readFileSync(join(target, "prometheus.yml"), "utf8"));
    settings.global = { scrape_interval: "1s", evaluation_interval: "1s" };
    settings.scrape_configs = settings.scrape_configs.map(({ dns_sd_configs: [{ names, port }], ...job }) => {
      const replicas = running.filter(({ name }) => names.includes(name));
      if (!replicas.some((replica) => replica.port === shared[port])) throw new Error(`no ${names} is on port ${port}`);
      return { ...job, static_configs: [{ targets: replicas.map((replica) => `127.0.0.1:${replica.port}`) }] };
    });
    writeFileSync(join(target, "prometheus.yml"), stringify(settings));
  }

  async function stop() {
    for (const { child } of running) child.kill("SIGKILL");
    await Promise.all(running.map(({ exited }) => exited));
    // SeaweedFS puts its sockets here whatever TMPDIR says, named after its ports.
    const ports = Object.values(shared).flatMap((port) => [Number(port), Number(port) + GRPC_OFFSET]);
    const isOurs = (name) => ports.includes(Number(/^seaweedfs-.*-(\d+)\.sock$/.exec(name)?.[1]));
    for (const name of readdirSync("/tmp").filter(isOurs)) rmSync(join("/tmp", name), { force: true });
  }

  const urlOf = (port) => `http://127.0.0.1:${shared[port]}`;
  return { veto, running, start, runIn, writePrometheusSettings, urlOf, stop };
}

/** Only the files that the Dockerfile puts in the image, far from any node_modules. */
function installImage(root) {
  for (const [, from, to] of read("infra/Dockerfile").matchAll(/^COPY --from=build \/src\/(\S+) (\S+)$/gm)) {
    cpSync(join(ROOT, from), join(root, to), { recursive: true });
  }
  return join(root, /ln -s (\S+)/.exec(read("infra/Dockerfile"))[1]);
}

const taken = new Set();

/** Below the range from which the kernel gives out ports, so that none is taken before its service starts. */
async function freePort() {
  for (;;) {
    const port = randomInt(11_000, 21_000);
    if (taken.has(port)) continue;
    taken.add(port);
    if ((await isFree(port)) && (await isFree(port + GRPC_OFFSET))) return String(port);
  }
}

function isFree(port) {
  return new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}
