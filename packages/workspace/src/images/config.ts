import { validate } from "@veto/core";
import type { RootImage } from "@veto/sandbox";
import { z } from "zod";

/** Node's names that OCI spells otherwise. */
const ARCHITECTURES: Record<string, string> = { x64: "amd64", ia32: "386", ppc64: "ppc64le" };

const text = z.string().regex(/^[^\0]*$/, "must not contain a NUL");
const words = z.array(text).nullish();
const configSchema = z.object({
  os: z.string(),
  architecture: z.string(),
  config: z
    .object({
      Env: words,
      Entrypoint: words,
      Cmd: words,
      WorkingDir: text.nullish(),
      Volumes: z.record(text, z.unknown()).nullish(),
    })
    .nullish(),
});

export interface Image extends RootImage {
  /** What it runs by itself, as a service, and where. */
  command: string[];
  workingFolder: string;
}

/** Throws if the image is malformed, or for another kind of machine. */
export function parseConfig(json: string, root: string): Image {
  const { os, architecture, config } = validate(configSchema, JSON.parse(json), "its configuration");
  const [own, given] = [`linux/${ARCHITECTURES[process.arch] ?? process.arch}`, `${os}/${architecture}`];
  if (given !== own) throw new Error(`it is built for ${given}, and this worker is ${own}`);
  const assignments = (config?.Env ?? []).map((line) => /^([^=]+)=(.*)$/s.exec(line));
  return {
    root,
    variables: Object.fromEntries(assignments.flatMap((match) => (match ? [match.slice(1)] : []))),
    volumes: Object.keys(config?.Volumes ?? {}),
    command: [...(config?.Entrypoint ?? []), ...(config?.Cmd ?? [])],
    workingFolder: config?.WorkingDir || "/",
  };
}
