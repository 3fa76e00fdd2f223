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

const CONFLICT_RETRIES = 5;
const CONFLICT_PAUSE_MS = 50;

export function bucketObjects(bucket: Bucket): Objects {
  const { client } = bucket;

  async function* pages(folder: string): AsyncGenerator<ListObjectsV2CommandOutput> {
    const { Bucket, Key: Prefix } = bucket.at(`${folder}/`);
    try {
      yield* paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter: "/" });
    } catch (error) {
      bucket.fail(error);
    }
  }

  const objects: Objects = {
    get: (path) =>
      client
        .send(new GetObjectCommand(bucket.at(path)))
        .then(async ({ Body }) => Buffer.from((await Body?.transformToByteArray()) ?? []))
        .catch(bucket.ifAbsent),
    stat: (path) =>
      client
        .send(new HeadObjectCommand(bucket.at(path)))
        .then((head) => ({ bytes: head.ContentLength ?? 0, modifiedMs: Number(head.LastModified) }), bucket.ifAbsent),
    async put(path, Body) {
      await client.send(new PutObjectCommand({ ...bucket.at(path), Body })).catch(bucket.fail);
    },
    async create(path, Body) {
      for (let retries = 0; ; retries++) {
        try {
          await client.send(new PutObjectCommand({ ...bucket.at(path), Body, IfNoneMatch: "*" }));
          return true;
        } catch (error) {
          if (statusOf(error) === 412) return false;
          // 409: another write to the path is under way, and it may yet fail.
          if (statusOf(error) !== 409 || retries === CONFLICT_RETRIES) bucket.fail(error);
          await sleep(CONFLICT_PAUSE_MS);
        }
      }
    },
    async touch(path) {
      if (!(await objects.stat(path))) return false;
      const target = bucket.at(path);
      const CopySource = `${target.Bucket}/${target.Key}`.split("/").map(encodeURIComponent).join("/");
      const copy = new CopyObjectCommand({ ...target, CopySource, MetadataDirective: "REPLACE" });
      return (await client.send(copy).catch(bucket.ifAbsent)) !== undefined;
    },
    async remove(path) {
      await client.send(new DeleteObjectCommand(bucket.at(path))).catch(bucket.ifAbsent);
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
