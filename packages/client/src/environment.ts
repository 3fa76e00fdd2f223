import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { errnoOf, InputError } from "@veto/core";
import { dataFolder } from "@veto/installation";
import { VetoClient } from "./client.ts";
import type { ClientOptions } from "./transport.ts";

const DEFAULT_URL = "http://127.0.0.1:7380";

type Environment = Record<string, string | undefined>;

/** VETO_TOKEN or, failing that, the operator's token that a producer on this machine has made. */
export async function tokenFromEnv(env: Environment): Promise<string | undefined> {
  try {
    return env.VETO_TOKEN || (await readFile(join(dataFolder(env), "token"), "utf8"));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** A client for the producer at VETO_URL. */
export async function clientFromEnv(
  env: Environment = process.env,
  options: Omit<ClientOptions, "url" | "token"> = {},
): Promise<VetoClient> {
  const token = await tokenFromEnv(env);
  if (token === undefined) {
    const advice = env.VETO_URL ? "set VETO_TOKEN" : "start a fleet with `veto up`, or set VETO_URL and VETO_TOKEN";
    throw new InputError(`there is no token in ${dataFolder(env)}: ${advice}`);
  }
  return new VetoClient({ ...options, url: env.VETO_URL || DEFAULT_URL, token });
}
