import { spawn } from "node:child_process";
import { Socket as Datagrams } from "node:dgram";
import { once } from "node:events";
import { Server } from "node:net";
import type { Loopback } from "../contract.ts";

/** It gives the worker the sockets that it has opened, and ends. */
const HAND_OVER = `
const send = (socket) => new Promise((sent) => process.send("socket", socket, sent));
const listen = (port) => new Promise((done) => {
  const server = require("node:net").createServer().listen(Number(port), "0.0.0.0", () => done(server));
});
const names = require("node:dgram").createSocket("udp4").bind(53, "127.0.0.1", async () => {
  await send(names);
  for (const port of process.argv.slice(1)) await send(await listen(port));
  process.send("done");
  process.on("message", () => process.exit());
});`;

export interface Listeners {
  nameServer: Datagrams | undefined;
  servers: Server[];
  close(): void;
}

/**
 * Listens on a command's loopback from the worker's process. A socket stays in the network that it was made in, so
 * nothing of Veto's has to run beside the command, or to exist in its image.
 */
export async function listenOn(loopback: Loopback, ports: number[]): Promise<Listeners> {
  const [program = "", ...args] = [...loopback.enter, process.execPath, "-e", HAND_OVER, ...ports.map(String)];
  const helper = spawn(program, args, { env: {}, stdio: ["ignore", "ignore", "pipe", "ipc"] });
  const listeners: Listeners = {
    nameServer: undefined,
    servers: [],
    close() {
      for (const socket of [...listeners.servers, listeners.nameServer]) socket?.close();
    },
  };
  let complaint = "";
  helper.stderr?.on("data", (chunk) => {
    complaint += chunk;
  });
  helper.on("message", (_message, socket) => {
    if (socket instanceof Server) listeners.servers.push(socket);
    else if (socket instanceof Datagrams) listeners.nameServer = socket;
    else helper.send("end");
  });
  await once(helper, "close");
  if (listeners.nameServer && listeners.servers.length === ports.length) return listeners;
  listeners.close();
  throw new Error(`the install's network could not be made: ${complaint.trim()}`);
}
