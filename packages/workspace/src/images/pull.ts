// skopeo speaks to the registry and checks each digest. umoci applies the layers, and keeps them inside their folder.
import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { clipped, type ImageReference, messageOf, sha256 } from "@veto/core";
import { findProgram } from "@veto/installation";
import { prepareImage, removeTree } from "@veto/sandbox";
import { type Image, parseConfig } from "./config.ts";

const RESOLVE_MS = 60_000;
const PULL_MS = 30 * 60_000;
const MAX_MANIFEST_BYTES = 4 * 2 ** 20;
export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?\//;
const CONFIG_FILE = "image.json";

export interface Puller {
  /** The worker's variables, for the tools and the registries' credentials. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal | undefined;
}

/** The digest that a tag means now: that of the index, if the image has several architectures. */
export async function resolveTag({ name, tag }: ImageReference, puller: Puller): Promise<string> {
  const args = ["inspect", "--raw", `--tls-verify=${!LOOPBACK.test(name)}`, `docker://${name}:${tag}`];
  return sha256(await runTool("skopeo", args, RESOLVE_MS, puller));
}

/** Unpacks an image into the empty `folder`, for `readImage`. Throws an Error that says why it cannot. */
export async function pull(name: string, digest: string, folder: string, puller: Puller): Promise<void> {
  // Both tools split a path at its first colon, so they get relative ones.
  const run = (program: string, ...args: string[]): Promise<Buffer> => runTool(program, args, PULL_MS, puller, folder);
  // Older releases of umoci cannot read layers that are compressed with zstd.
  const flags = [`--src-tls-verify=${!LOOPBACK.test(name)}`, "--remove-signatures", "--dest-compress-format=gzip"];
  await run(
    "skopeo",
    "--insecure-policy",
    "copy",
    "--quiet",
    ...flags,
    `docker://${name}@${digest}`,
    "oci:blobs:image",
  );
  await writeFile(join(folder, CONFIG_FILE), await run("skopeo", "inspect", "--config", "oci:blobs:image"));
  const image = await readImage(folder);
  await run("umoci", "raw", "unpack", "--rootless", "--image", "blobs:image", "root");
  await removeTree(join(folder, "blobs"));
  // Commands run as the owner of these files, and whoever measures or removes them must be able to.
  await run("chmod", "-R", "u+rwX,ug-s", "root");
  prepareImage(image);
}

export async function readImage(folder: string): Promise<Image> {
  return parseConfig(await readFile(join(folder, CONFIG_FILE), "utf8"), join(folder, "root"));
}

async function runTool(name: string, args: string[], timeout: number, puller: Puller, cwd?: string): Promise<Buffer> {
  const program = findProgram(name, puller.env);
  if (!program) throw new Error(`${name} is not installed on the worker`);
  const options = { ...puller, cwd, timeout, maxBuffer: MAX_MANIFEST_BYTES, killSignal: "SIGKILL" } as const;
  try {
    return (await promisify(execFile)(program, args, { ...options, encoding: "buffer" })).stdout;
  } catch (error) {
    const { killed, stderr = "" } = error as { killed?: boolean; stderr?: Buffer };
    if (killed) throw new Error(`${name} did not finish within ${timeout / 1000} s`, { cause: error });
    const said = String(stderr).trim().split("\n").at(-1) || messageOf(error);
    const message = (/ msg="(.*)"/.exec(said)?.[1] ?? said).replace(/^[\s⨯]+|\\(?=")/g, "");
    throw new Error(`${name}: ${clipped(message, 600)}`, { cause: error });
  }
}
