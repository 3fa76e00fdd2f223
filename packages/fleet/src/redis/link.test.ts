import { once } from "node:events";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../settings.ts";
import { redisAddress } from "./address.ts";
import { openLink } from "./link.ts";

test("a TLS server is told the name that it is reached by", async () => {
  const names = [];
  const server = createServer({ SNICallback: (name, done) => names.push(name) && done(new Error("seen")) });
  await once(server.listen(0, "localhost"), "listening");
  const link = openLink(
    redisAddress(readSettings({ VETO_REDIS_URL: `rediss://localhost:${server.address().port}` })),
    {},
  );
  onTestFinished(() => void server.close(link.disconnect()));
  await expect.poll(() => names[0]).toBe("localhost");
});
