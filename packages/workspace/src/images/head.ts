// skopeo asks for a tag's digest with a GET, which Docker Hub counts as a pull. It does not count a HEAD.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { digestSchema, type ImageReference } from "@veto/core";
import { z } from "zod";
import { LOOPBACK, type Puller } from "./pull.ts";

const HEAD_MS = 10_000;
const DOCKER_HUB = { name: "docker.io", api: "registry-1.docker.io", login: "https://index.docker.io/v1/" };
const MANIFESTS = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");

const loginsSchema = z.object({ auths: z.record(z.string(), z.object({ auth: z.string().optional() })) });
const grantSchema = z.object({ token: z.string().optional(), access_token: z.string().optional() });

/** The digest that the registry gives for a tag. Nothing if that takes what only skopeo has, such as a credential helper. */
export async function askForDigest({ name, tag }: ImageReference, puller: Puller): Promise<string | undefined> {
  const [host = "", ...path] = name.split("/");
  const origin = `${LOOPBACK.test(name) ? "http" : "https"}://${host === DOCKER_HUB.name ? DOCKER_HUB.api : host}`;
  const signal = AbortSignal.timeout(HEAD_MS);
  const head = (authorization?: string): Promise<Response> =>
    fetch(`${origin}/v2/${path.join("/")}/manifests/${tag}`, {
      method: "HEAD",
      headers: { accept: MANIFESTS, ...(authorization && { authorization }) },
      signal,
    });
  try {
    let answer = await head();
    if (answer.status === 401) {
      const challenge = answer.headers.get("www-authenticate") ?? "";
      const login = await findLogin(host, puller.env);
      const isBearer = /^bearer /i.test(challenge);
      answer = await head(isBearer ? await fetchToken(challenge, path.join("/"), login, signal) : login);
    }
    return answer.ok ? digestSchema.safeParse(answer.headers.get("docker-content-digest")).data : undefined;
  } catch {
    return undefined;
  }
}

async function fetchToken(
  challenge: string,
  path: string,
  login: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? "";
  const url = new URL(field("realm"));
  if (url.protocol !== "https:" && !LOOPBACK.test(`${url.host}/`)) throw new Error("a login is sent only over TLS");
  url.searchParams.set("service", field("service"));
  url.searchParams.set("scope", `repository:${path}:pull`);
  const answer = await fetch(url, { headers: login ? { authorization: login } : {}, signal });
  const { token, access_token } = grantSchema.parse(await answer.json());
  return `Bearer ${token ?? access_token}`;
}

/** From the file that `docker login` or `skopeo login` wrote. */
async function findLogin(host: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const file =
    env.REGISTRY_AUTH_FILE || join(env.DOCKER_CONFIG || join(env.HOME || homedir(), ".docker"), "config.json");
  const text = await readFile(file, "utf8").catch(() => undefined);
  const auths = text === undefined ? {} : (loginsSchema.safeParse(JSON.parse(text)).data?.auths ?? {});
  const login = auths[host]?.auth ?? (host === DOCKER_HUB.name ? auths[DOCKER_HUB.login]?.auth : undefined);
  return login && `Basic ${login}`;
}
