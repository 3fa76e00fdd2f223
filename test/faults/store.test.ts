import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { generateKeyPem } from "@veto/attest";
import { sha256 } from "@veto/core";
import { attemptReport } from "@veto/core/testing";
import { openStore } from "@veto/store";
import { newSigner, range, save } from "@veto/store/testing";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { fleetForTest, OPERATOR_TOKEN } from "../support/fleet.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository } from "../support/tasks.ts";

const MB = 2 ** 20;

test("a store with room for a probe but not for a log is waited for, and costs no attempt", async () => {
  const [store, keys] = [scratchFolder(), scratchFolder()];
  const VETO_SIGNING_KEY = join(keys, "signing.pem");
  writeFileSync(VETO_SIGNING_KEY, generateKeyPem(), { mode: 0o600 });
  const fleet = await fleetForTest({ spawned: true, smallDisk: store, env: { VETO_STORE: store, VETO_SIGNING_KEY } });
  const filler = `/proc/${fleet.child.pid}/root${store}/filler`;
  writeFileSync(filler, Buffer.alloc(63 * MB));
  const task = checkedRepository().task("good", { id: "loud", commands: { test: "head -c 2000000 /dev/zero" } });
  await fleet.client.submit(task);
  await expect.poll(async () => (await fleet.readiness()).problems.store).toContain("ENOSPC");
  // Well past the five tries that a failure gets while the store seems to be up.
  await sleep(4000);
  rmSync(filler);
  expect(await fleet.client.wait("loud")).toMatchObject({ outcome: "approved", run: { attempts: 1 } });
});

test("clients that stall on a large blob, in either direction, hold little of the producer's memory", async () => {
  const cluster = await clusterForTest({ spawned: true });
  const producer = await cluster.producer();
  const blob = randomBytes(16 * MB);
  const store = await openStore(cluster.env.VETO_STORE, {});
  const digest = await store.tenant("default").blobs.put(blob);
  const peakMb = () =>
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${producer.child.pid}/status`, "utf8"))[1]) / 1024;
  const start = (method, length) => {
    const socket = connect(new URL(cluster.url).port, "127.0.0.1");
    onTestFinished(() => void socket.destroy());
    const headers = `Host: veto\r\nAuthorization: Bearer ${OPERATOR_TOKEN}\r\nContent-Length: ${length}`;
    socket.write(`${method} /v1/blobs/${digest} HTTP/1.1\r\n${headers}\r\n\r\n`);
    return socket;
  };
  const before = peakMb();
  await Promise.all(range(15).map(() => once(start("GET", 0), "readable")));
  await Promise.all(
    range(15).map(() => new Promise((sent) => start("PUT", blob.length).write(blob.subarray(1), sent))),
  );
  // Whole, they would take 480 MB.
  expect(peakMb() - before).toBeLessThan(160);
  expect((await cluster.client.blob(digest)).equals(blob)).toBe(true);
  expect(await cluster.client.putBlob(blob.subarray(MB))).toBe(sha256(blob.subarray(MB)));
  const [tooLarge] = await once(start("PUT", 1024 * MB), "data");
  expect(String(tooLarge)).toContain("413");
});

test("a damaged blob is never served whole", async () => {
  const cluster = await clusterForTest();
  await cluster.producer();
  const damaged = async (bytes) => {
    const digest = await cluster.client.putBlob(Buffer.alloc(bytes));
    writeFileSync(join(cluster.env.VETO_STORE, "tenants/default/blobs", digest.slice(7)), Buffer.alloc(bytes, 1));
    return cluster.request("GET", `/v1/blobs/${digest}`);
  };
  expect(await damaged(100)).toMatchObject({ status: 500, json: { detail: expect.stringContaining("damaged") } });
  await expect(damaged(2 * MB)).rejects.toThrow("terminated");
});

test("the records of a series take no more room for each attempt as it grows", async () => {
  const finalizer = { store: await openStore(scratchFolder(), {}), signer: newSigner() };
  const folder = join(finalizer.store.location, "tenants/default/series");
  const bytesAfter = async (from, to) => {
    const reports = range(to - from).map((n) => attemptReport(`r${from + n}`, ((from + n) % 997) / 1000));
    await save(reports, finalizer);
    return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  };
  const half = process.env.VETO_SOAK ? 1000 : 150;
  const [first, second] = [await bytesAfter(0, half), await bytesAfter(half, 2 * half)];
  expect(second - first).toBeLessThan(first);
  expect(second).toBeLessThan(MB);
  const tenant = finalizer.store.tenant("default");
  expect(await tenant.series("loop")).toHaveLength(2 * half);
  const { series } = (await tenant.review(`r${2 * half - 1}`)).manifest;
  expect(series).toMatchObject({ attempt: 2 * half, score_history: { length: Math.min(2 * half, 1000) } });
});
