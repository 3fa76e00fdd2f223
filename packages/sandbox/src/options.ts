import { join } from "node:path";
import { dataFolder } from "@veto/installation";
import type { SandboxOptions } from "./contract.ts";

/** The sandbox that the operator's settings ask for. Every command that opens one takes its options from here. */
export function sandboxOptions(env: NodeJS.ProcessEnv, { unsafeNoSandbox = false } = {}): SandboxOptions {
  const data = dataFolder(env);
  // Under `veto up` the other services' keys are on this machine too.
  const keys = [env.VETO_SIGNING_KEY, env.VETO_SECRETS_KEY, env.VETO_FORGE_KEY];
  const hidden = [data, ...keys, env.REGISTRY_AUTH_FILE, env.DOCKER_CONFIG].flatMap((path) => path || []);
  return { scratch: join(data, "scratch"), env, hidden, unsafe: unsafeNoSandbox };
}
