import { clusterForTest } from "../support/cluster.ts";

export const PARTS = ["worker", "finalizer", "producer", "redis", "store"];

/** The names under which the services log in to a `server`. */
export const MEMBERS = ["producer-0", "worker-0", "worker-1", "finalizer-0", "finalizer-1"];

/** A producer, two workers and two finalizers as real processes, which share only Redis and S3. */
export async function crewForTest(s3, env = {}, server = undefined) {
  const store = { ...s3.env, VETO_STORE: `${s3.location}-${crypto.randomUUID()}` };
  const cluster = await clusterForTest({ store, env, server, spawned: true });
  const everStarted = { producer: [], worker: [], finalizer: [] };
  const member = async (kind, name) => {
    const login = server && { VETO_REDIS_URL: server.url.replace("//:", `//${name}:`) };
    let current = await cluster[kind](login);
    everStarted[kind].push(current);
    return {
      name,
      kill: () => current.kill(),
      pause: () => current.pause(),
      resume: () => current.resume(),
      async restart() {
        current = await cluster[kind](login);
        everStarted[kind].push(current);
      },
    };
  };
  const some = (kind, count) => Promise.all(Array.from({ length: count }, (_, n) => member(kind, `${kind}-${n}`)));
  const [producer, worker, finalizer] = await Promise.all([
    some("producer", 1),
    some("worker", 2),
    some("finalizer", 2),
  ]);
  return {
    ...cluster,
    everStarted,
    parts: { producer, worker, finalizer, redis: [cluster.redis], store: [s3] },
    completed: () => everStarted.finalizer.flatMap((one) => one.idsLogged("complete")).length,
  };
}
