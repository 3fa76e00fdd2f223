import { type CacheName, Fault, isImageAllowed, messageOf, parseImage } from "@veto/core";
import type { Entry } from "../cache/entry.ts";
import type { Leases } from "../cache/leases.ts";
import type { Image } from "./config.ts";
import { pull, readImage } from "./pull.ts";
import { Tags } from "./tags.ts";

export interface ImageSettings {
  /** The worker's variables, for the tools and the registries' credentials. */
  env: NodeJS.ProcessEnv;
  /** The prefixes of VETO_ALLOWED_IMAGES. Default: any image. */
  allowedImages?: string[] | undefined;
}

export interface ImageRequest {
  /** Those of the review's repository. */
  leases: Leases;
  signal: AbortSignal | undefined;
  onCache: ((cache: CacheName, hit: boolean) => void) | undefined;
}

export interface PinnedImage extends Image {
  /** NAME@DIGEST. */
  reference: string;
}

/** Turns the name of an image into its files, which all of a tenant's repositories share. */
export class Images {
  readonly #settings: ImageSettings;
  readonly #tags = new Tags();

  constructor(settings: ImageSettings) {
    this.#settings = settings;
  }

  /** Throws an `image_unavailable` Fault. */
  async get(given: string, request: ImageRequest): Promise<PinnedImage> {
    const reference = parseImage(given);
    const { allowedImages } = this.#settings;
    if (!reference || (allowedImages && !isImageAllowed(reference, allowedImages))) {
      throw new Fault("image_unavailable", `the image ${given} is outside the worker's VETO_ALLOWED_IMAGES`);
    }
    const unavailable = (cause: unknown): never => {
      throw new Fault("image_unavailable", `the image ${given} cannot be used: ${messageOf(cause)}`, { cause });
    };
    const puller = { env: this.#settings.env, signal: request.signal };
    const digest = reference.digest ?? (await this.#tags.resolve(reference, puller).catch(unavailable));
    const leases = request.leases.ofTenant();
    const key = digest.slice("sha256:".length);
    const find = (): Entry | undefined => leases.find(`images/${key}`);
    const fetch = async (): Promise<Entry> => {
      const entry = leases.draft();
      await pull(reference.name, digest, entry.content, puller).catch(unavailable);
      await entry.stampLarge();
      leases.publish(entry, `images/${key}`);
      return entry;
    };
    const found = find();
    request.onCache?.("image", found !== undefined);
    const entry = found ?? (await leases.exclusively(key, async () => find() ?? fetch()));
    return { ...(await readImage(entry.content)), reference: `${reference.name}@${digest}` };
  }
}
