import { z } from "zod";
import { ANY_REPO } from "./repo.ts";

const HOST = /^(?:[a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(?::\d{1,5})?$/;
const SEGMENT = /^[a-z0-9](?:[\w.-]*[a-z0-9])?$/;
const REFERENCE = /^([^@]+?)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$/;
const DOCKER_HUB = "docker.io";

export interface ImageReference {
  /** With its registry, as in `docker.io/library/node`. */
  name: string;
  tag: string;
  /** Where there is one, the tag is only a comment. */
  digest: string | undefined;
}

const isHost = (segment: string): boolean => /[.:]|^localhost$/i.test(segment);

/** A name or a prefix with its registry spelled out, by Docker's rules. Undefined if it is neither. */
function qualified(name: string): string | undefined {
  const segments = name.split("/");
  const given = isHost(segments[0] ?? "") ? segments.shift()?.toLowerCase() : undefined;
  const host = given === undefined || given === `index.${DOCKER_HUB}` ? DOCKER_HUB : given;
  if (!HOST.test(host) || !segments.every((segment) => SEGMENT.test(segment) && !/[A-Z]/.test(segment)))
    return undefined;
  const isOfficial = host === DOCKER_HUB && segments.length === 1;
  return [host, ...(isOfficial ? ["library"] : []), ...segments].join("/");
}

export function parseImage(reference: string): ImageReference | undefined {
  const [, given = "", tag = "latest", digest] = REFERENCE.exec(reference) ?? [];
  const name = qualified(given.includes("/") ? given : `${DOCKER_HUB}/${given}`);
  return name === undefined ? undefined : { name, tag, digest };
}

export const imageSchema = z
  .string()
  .max(512)
  .refine(
    (reference) => parseImage(reference) !== undefined,
    "expected an image such as node:22 or registry.example/team/ci@sha256:…, in lower case and with no scheme or login",
  );

/** A bare name is one of Docker Hub's own images, and `docker.io/NAME` is all those of an account. */
function qualifiedPrefix(prefix: string): string | undefined {
  const name = prefix.replace(/\/+$/, "");
  return name.includes("/") ? qualified(`${name}/x`)?.slice(0, -"/x".length) : qualified(name);
}

export const imagePrefixSchema = z
  .string()
  .refine(
    (prefix) => prefix === ANY_REPO || qualifiedPrefix(prefix) !== undefined,
    "expected * or a prefix such as registry.example/team, with no scheme, tag or digest",
  );

/** Prefixes match whole segments, as those of repositories do. */
export function isImageAllowed({ name }: ImageReference, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => prefix === ANY_REPO || `${name}/`.startsWith(`${qualifiedPrefix(prefix)}/`));
}
