import { spawn } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand, GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { findProgram } from "@veto/installation";

const HOST = "127.0.0.1";
const BUCKET = "veto";
const SERVERS = ["master", "volume", "filer", "s3"];
/** Each server also listens this far up, for gRPC. */
const GRPC_OFFSET = 10_000;
const START_TIMEOUT_MS = 150_000;

/** A real SeaweedFS with one bucket, on loopback. The caller stops it. `restart` keeps its ports and its data. */
export async function startS3() {
  const weed = findProgram("weed");
  if (!weed) throw new Error("these tests need SeaweedFS (weed): run npm run setup");
  const folder = mkdtempSync(join(tmpdir(), "veto-s3-"));
  const credentials = { accessKeyId: "veto-tests", secretAccessKey: randomUUID() };
  const ports = await freePorts(SERVERS.length);
  const endpoint = `http://${HOST}:${ports[SERVERS.indexOf("s3")]}`;
  const args = argumentsFor(folder, ports, credentials);
  let server = null;

  const killNow = () => server.kill("SIGKILL");
  const isRunning = () => server.exitCode === null && server.signalCode === null;
  const kill = async () => {
    process.off("exit", killNow);
    if (!isRunning()) return;
    killNow();
    await once(server, "exit");
  };
  const start = async () => {
    let log = "";
    server = spawn(weed, args, { cwd: folder, env: { HOME: folder }, stdio: ["ignore", "ignore", "pipe"] });
    server.stderr.on("data", (chunk) => {
      log = `${log}${chunk}`.slice(-4000);
    });
    process.on("exit", killNow);
    await untilServing(endpoint, credentials, isRunning).catch(async (cause) => {
      await kill();
      throw new Error(`SeaweedFS did not start: ${cause}\n${log}`, { cause });
    });
  };

  await start();
  return {
    location: `s3://${BUCKET}/store`,
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_SESSION_TOKEN: "",
      AWS_REGION: "us-east-1",
      AWS_EC2_METADATA_DISABLED: "true",
    },
    pause: () => void server.kill("SIGSTOP"),
    resume: () => void server.kill("SIGCONT"),
    kill,
    restart: () => kill().then(start),
    async stop() {
      await kill();
      // No flag moves these sockets, and a killed server leaves them.
      const sockets = SERVERS.map((name, at) => `/tmp/seaweedfs-${name}-grpc-${ports[at] + GRPC_OFFSET}.sock`);
      await Promise.all([folder, ...sockets].map((path) => rm(path, { recursive: true, force: true })));
    },
  };
}

function argumentsFor(folder, ports, { accessKeyId: accessKey, secretAccessKey: secretKey }) {
  const identity = {
    name: "tests",
    credentials: [{ accessKey, secretKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  return [
    "-logtostderr=true",
    "server",
    `-dir=${folder}`,
    `-ip=${HOST}`,
    `-ip.bind=${HOST}`,
    "-master.telemetry=false",
    "-master.peers=none",
    "-master.volumeSizeLimitMB=256",
    "-volume.max=64",
    "-volume.minFreeSpace=0",
    "-s3",
    `-s3.config=${join(folder, "s3.json")}`,
    "-s3.port.iceberg=0",
    `-s3.localSocket=${join(folder, "s3.sock")}`,
    `-filer.localSocket=${join(folder, "filer.sock")}`,
    ...SERVERS.map((name, index) => `-${name}.port=${ports[index]}`),
  ];
}

/** The gateway listens early, and lets one write through before its master holds all others for some 15 s. */
async function untilServing(endpoint, credentials, isRunning) {
  const client = new S3Client({ endpoint, credentials, region: "us-east-1", forcePathStyle: true, maxAttempts: 1 });
  const abortSignal = AbortSignal.timeout(START_TIMEOUT_MS);
  for (let served = 0; served < 2; ) {
    const object = { Bucket: BUCKET, Key: `ready/${randomUUID()}` };
    try {
      await client.send(new CreateBucketCommand({ Bucket: BUCKET }), { abortSignal }).catch((error) => {
        if (!error.name.startsWith("BucketAlready")) throw error;
      });
      await client.send(new PutObjectCommand({ ...object, Body: Buffer.alloc(65_536), IfNoneMatch: "*" }), {
        abortSignal,
      });
      await (await client.send(new GetObjectCommand(object), { abortSignal })).Body.transformToByteArray();
      served += 1;
    } catch (error) {
      if (abortSignal.aborted || !isRunning()) throw error;
      await sleep(100);
    }
  }
  client.destroy();
}

/** Below the range that the kernel hands out, so that nothing takes them while the server is down. */
async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) {
    const port = randomInt(12_500, 22_500);
    if ((await isFree(port)) && (await isFree(port + GRPC_OFFSET))) ports.add(port);
  }
  return [...ports];
}

function isFree(port) {
  return new Promise((resolve) => {
    const listener = createServer().listen(port, HOST, () => listener.close(() => resolve(true)));
    listener.on("error", () => resolve(false));
  });
}
