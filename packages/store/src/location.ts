import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@veto/core";
import { dataFolder } from "@veto/installation";

function defaultLocation(env: NodeJS.ProcessEnv): string {
  return join(dataFolder(env), "store");
}

/** VETO_STORE or its default, as an absolute folder or an `s3://` address. */
export function storeLocation(env: NodeJS.ProcessEnv): string {
  return normalizeLocation(env.VETO_STORE?.trim() || defaultLocation(env));
}

/** Only then are key files made on first start. */
export function usesDefaultStore(env: NodeJS.ProcessEnv): boolean {
  return storeLocation(env) === defaultLocation(env);
}

export function normalizeLocation(location: string, what = "VETO_STORE"): string {
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(location)?.[1]?.toLowerCase();
  if (scheme === undefined && !/^s3:/i.test(location)) return resolve(location);
  if (scheme === "file") return resolve(fileURLToPath(location));
  const path = location.slice("s3://".length).split("/").filter(Boolean);
  if (scheme === "s3" && /^[\w.-]+$/.test(path[0] ?? "")) return `s3://${path.join("/")}`;
  throw new InputError(
    `${what} must be a folder or s3://BUCKET/PREFIX. An S3 server's address goes in AWS_ENDPOINT_URL, and its credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`,
  );
}
