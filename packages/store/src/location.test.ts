import { expect, test } from "vitest";
import { storeLocation } from "./index.ts";

test.each([
  [undefined, "/data/store"],
  [" /srv/store/ ", "/srv/store"],
  ["file:///srv/a%20b", "/srv/a b"],
  ["S3://bucket//a/b/", "s3://bucket/a/b"],
])("VETO_STORE=%s means %s", (VETO_STORE, location) => {
  expect(storeLocation({ VETO_DATA: "/data", VETO_STORE })).toBe(location);
});

test.each(["s3://", "gs://bucket", "s3://key:secret@bucket"])("VETO_STORE=%s is refused", (VETO_STORE) => {
  expect(() => storeLocation({ VETO_STORE })).toThrow("must be a folder or s3://BUCKET/PREFIX");
});
