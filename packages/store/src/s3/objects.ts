import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  type ListObjectsV2CommandOutput,
  PutObjectCommand,
  paginateListObjectsV2,
} from "@aws-sdk/client-s3";
import type { Objects } from "../driver.ts";
import { type Bucket, statusOf } from "./bucket.ts";

const RETRIES = 5;
/** By status. 409: another write to the path is under way, and it may yet fail. 429: one write a second to a key. */
const PAUSE_MS: Record<number, number> = { 409: 50, 429: 1000 };

async function patiently<Result>(write: () => Promise<Result>): Promise<Result> {
  for (let retries = 0; ; retries++) {
    try {
      return await write();
    } catch (error) {
      const pauseMs = PAUSE_MS[statusOf(error) ?? 0];
      if (pauseMs === undefined || retries === RETRIES) throw error;
      await sleep(pauseMs);
    }
  }
}

export function bucketObjects(bucket: Bucket): Objects {
  const { client } = bucket;

  async function* pages(folder: string): AsyncGenerator<ListObjectsV2CommandOutput> {
    const { Bucket, Key: Prefix } = bucket.at(folder && `${folder}/`);
    try {
      yield* paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter: "/" });
    } catch (error) {
      bucket.fail(error);
    }
  }

  const read = (path: string, Range?: string): Promise<Buffer | undefined> =>
    client
      .send(new GetObjectCommand({ ...bucket.at(path), Range }))
      .then(async ({ Body }) => Buffer.from((await Body?.transformToByteArray()) ?? []))
      .catch(bucket.ifAbsent);

  /** A bucket with Object Lock demands a checksum, and this is the one that every server takes. */
  const write = (path: string, Body: Uint8Array | string, IfNoneMatch?: string): Promise<unknown> => {
    const ContentMD5 = createHash("md5").update(Body).digest("base64");
    return patiently(() => client.send(new PutObjectCommand({ ...bucket.at(path), Body, ContentMD5, IfNoneMatch })));
  };

  const objects: Objects = {
    get: (path) => read(path),
    range: (path, start, length) => read(path, `bytes=${start}-${start + length - 1}`),
    stat: (path) =>
      client
        .send(new HeadObjectCommand(bucket.at(path)))
        .then((head) => ({ bytes: head.ContentLength ?? 0, modifiedMs: Number(head.LastModified) }), bucket.ifAbsent),
    async put(path, content) {
      await write(path, content).catch(bucket.fail);
    },
    create: (path, content) =>
      write(path, content, "*").then(
        () => true,
        (error: unknown) => (statusOf(error) === 412 ? false : bucket.fail(error)),
      ),
    async touch(path) {
      if (!(await objects.stat(path))) return false;
      const target = bucket.at(path);
      const CopySource = `${target.Bucket}/${target.Key}`.split("/").map(encodeURIComponent).join("/");
      const copy = new CopyObjectCommand({ ...target, CopySource, MetadataDirective: "REPLACE" });
      return (await patiently(() => client.send(copy)).catch(bucket.ifAbsent)) !== undefined;
    },
    async remove(path) {
      await patiently(() => client.send(new DeleteObjectCommand(bucket.at(path)))).catch(bucket.ifAbsent);
    },
    async *list(folder) {
      for await (const { Contents = [] } of pages(folder)) {
        for (const { Key = "", Size = 0, LastModified } of Contents) {
          yield { name: Key.slice(Key.lastIndexOf("/") + 1), bytes: Size, modifiedMs: Number(LastModified) };
        }
      }
    },
    async subfolders(folder) {
      const names: string[] = [];
      for await (const { CommonPrefixes = [] } of pages(folder)) {
        names.push(...CommonPrefixes.flatMap(({ Prefix = "" }) => Prefix.split("/").slice(-2, -1)));
      }
      return names;
    },
  };
  return objects;
}
