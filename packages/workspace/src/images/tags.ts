import { type ImageReference, messageOf } from "@veto/core";
import { LRUCache } from "lru-cache";
import { askForDigest } from "./head.ts";
import { type Puller, resolveTag } from "./pull.ts";

/** For this long, a worker takes a tag to mean what it last meant. */
const TAG_MS = 60_000;
/** Any other failure, such as a tag that is gone or a login that is refused, is the registry's answer. */
const NO_ANSWER =
  /toomanyrequests|too many requests|\b(429|50[0234])\b|did not finish|pinging container registry|dial tcp/i;

/** Turns tags into digests, with as few pulls as registries count. */
export class Tags {
  readonly #known = new LRUCache<string, { digest: string; atMs: number }>({ max: 1000 });

  /** While a registry is down or rations its answers, a tag keeps its last meaning. */
  async resolve(reference: ImageReference, puller: Puller): Promise<string> {
    const tagged = `${reference.name}:${reference.tag}`;
    const known = this.#known.get(tagged);
    if (known && Date.now() - known.atMs < TAG_MS) return known.digest;
    const orKnown = (error: unknown): string => {
      if (known && NO_ANSWER.test(messageOf(error).replaceAll(tagged, ""))) return known.digest;
      throw error;
    };
    const digest = (await askForDigest(reference, puller)) ?? (await resolveTag(reference, puller).catch(orKnown));
    this.#known.set(tagged, { digest, atMs: Date.now() });
    return digest;
  }
}
