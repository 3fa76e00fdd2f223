import { digestOf, Fault, type RunRecord, stepsOf } from "@veto/core";
import type { SandboxDriver } from "@veto/sandbox";
import { type ImageSettings, Images, type PinnedImage } from "./images/images.ts";
import type { Service } from "./services.ts";
import { type Asker, Toolchains } from "./toolchain.ts";
import type { WorkspaceOptions } from "./trees.ts";

/** What a policy's commands run in and beside. */
export interface Environment {
  /** It opens sandboxes in the policy's image. Its `toolchain` stands for all that is here, so cache keys do too. */
  driver: SandboxDriver;
  services: Map<string, Service>;
  /** What the manifest says of it. */
  record: Pick<RunRecord, "image" | "service_images" | "toolchain">;
}

/** Provides the images and checks the tools that policies ask for. All reviews in a process share one. */
export class Environments {
  readonly #images: Images;
  readonly #toolchains = new Toolchains();

  constructor(settings: ImageSettings) {
    this.#images = new Images(settings);
  }

  /** Throws an `image_unavailable` or `toolchain_missing` Fault. */
  async prepare(options: Asker & Pick<WorkspaceOptions, "onCache">): Promise<Environment> {
    const { repository, driver: host, rules, signal, onCache } = options;
    const pinned = new Map<string, PinnedImage>();
    const pin = async (name: string | undefined): Promise<PinnedImage | undefined> => {
      if (name === undefined) return undefined;
      if (host.kind === "none") {
        throw new Fault("image_unavailable", `the image ${name} cannot be used with --unsafe-no-sandbox`);
      }
      const image = pinned.get(name) ?? (await this.#images.get(name, { leases: repository.leases, signal, onCache }));
      pinned.set(name, image);
      return image;
    };

    const image = await pin(rules.image);
    const services = new Map<string, Service>();
    const references: Record<string, string> = {};
    for (const [name, service] of Object.entries(rules.services ?? {})) {
      if (!stepsOf(rules).some((step) => step.services?.includes(name))) continue;
      const own = await pin(service.image);
      if (own) references[name] = own.reference;
      services.set(name, { ...service, name, env: { ...rules.env, ...service.env }, image: own ?? image });
    }
    const open: SandboxDriver["open"] = (tree) => host.open({ ...tree, image });
    const driver = { ...host, open, toolchain: digestOf([host.toolchain, image?.reference, references]) };
    const toolchain = rules.toolchain && (await this.#toolchains.versions({ ...options, driver }));
    return {
      driver: { ...driver, toolchain: digestOf([driver.toolchain, toolchain, rules.services]) },
      services,
      record: {
        ...(image && { image: image.reference }),
        ...(Object.keys(references).length > 0 && { service_images: references }),
        ...(toolchain && { toolchain }),
      },
    };
  }
}
