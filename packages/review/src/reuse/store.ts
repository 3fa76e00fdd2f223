import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { digestSchema } from "@veto/core";
import {
  type Listing,
  listingSchema,
  mapSchema,
  type Run,
  readsSchema,
  storable,
  storedRunSchema,
  toJson,
} from "@veto/workspace";
import { z } from "zod";
import { Hint } from "../hint.ts";
import type { Review } from "../options.ts";
import type { Inputs } from "./inputs.ts";
import type { Passes } from "./passes.ts";

/** A step's run, and what it depends on. Without `inputs`, that is all of the tree. */
export interface Result {
  run: Run;
  inputs?: Inputs | undefined;
  passes?: Passes | undefined;
}

/** All that a step finds in its sandbox and that can differ between two commits with the same install. */
export interface Scene {
  tree: string;
  git: Listing;
  /** What the steps that it needs wrote. */
  outputs: Listing;
}

/** A result that is true of a scene. */
export interface Finding {
  result: Result;
  scene: Scene;
  /** If some of its tests did not run there, the tree that their results came from. */
  from?: string | undefined;
}

const LOG_BYTES = 2 ** 20;
/** How long a repository goes without reuse after that has given a wrong result. */
const OFF_S = 7 * 86_400;

const inputsSchema = z.object({
  shared: readsSchema,
  runner: readsSchema,
  tests: mapSchema(z.string(), readsSchema),
  areNamed: z.boolean(),
});
const resultSchema = z.object({
  run: storedRunSchema,
  inputs: inputsSchema.optional(),
  passes: mapSchema(z.string(), z.tuple([z.string(), z.int()])).optional(),
});
const pointerSchema = z.object({
  result: digestSchema,
  outputs: digestSchema.optional(),
  git: z.array(z.tuple([z.string(), z.string()])),
  from: z.string().optional(),
});
type Pointer = z.output<typeof pointerSchema>;

/** The results of one tenant's repository: blobs in its store, and a hint for each step and tree that points to one. */
export class ResultStore {
  readonly #results = new Map<string, Promise<Result | undefined>>();
  readonly #digests = new WeakMap<Result, string>();
  readonly #off: Hint<string>;

  constructor(private readonly review: Review) {
    this.#off = new Hint(review, ["reuse is off"], z.string());
  }

  /** `key` stands for the step and its surroundings. Anything that is lost or cannot be read is simply not found. */
  async find(key: string, tree: string): Promise<Finding | undefined> {
    const pointer = await this.#pointer(key, tree).get();
    if (!pointer) return undefined;
    const reading = this.#results.get(pointer.result) ?? this.#get(pointer.result, resultSchema);
    this.#results.set(pointer.result, reading);
    const result = await reading;
    const outputs = pointer.outputs ? await this.#get(pointer.outputs, listingSchema) : new Map();
    if (!result || !outputs) return undefined;
    this.#digests.set(result, pointer.result);
    return { result, scene: { tree, git: new Map(pointer.git), outputs }, from: pointer.from };
  }

  /** A run that failed as a whole cannot be kept, and puts in doubt what was. */
  async keep(key: string, { result, scene, from }: Finding): Promise<void> {
    const pointer = this.#pointer(key, scene.tree);
    const { run, inputs, passes } = result;
    const log = run.log.subarray(-LOG_BYTES);
    const known = this.#digests.get(result);
    const stored = known === undefined && !run.unexplained ? storable({ ...run, log }) : undefined;
    const digest = stored ? await this.#put({ run: stored, inputs, passes }) : known;
    if (digest === undefined) return pointer.set(null, 1);
    this.#digests.set(result, digest);
    const outputs = scene.outputs.size > 0 ? await this.#put(scene.outputs) : undefined;
    await pointer.set({ result: digest, outputs, git: [...scene.git], from });
  }

  async isOff(): Promise<boolean> {
    return (await this.#off.get()) !== undefined;
  }

  turnOff(why: string): Promise<void> {
    return this.#off.set(why, OFF_S);
  }

  #pointer(key: string, tree: string): Hint<Pointer | null> {
    return new Hint(this.review, ["result", key, tree], pointerSchema.nullable());
  }

  async #put(value: unknown): Promise<string> {
    return this.review.blobs.put(await promisify(gzip)(toJson(value), { level: 1 }));
  }

  async #get<Value>(digest: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
    const bytes = await this.review.blobs.get(digest);
    return bytes && schema.safeParse(JSON.parse(String(await promisify(gunzip)(bytes)))).data;
  }
}
