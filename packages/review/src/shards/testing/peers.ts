/** Two idle workers, for which `checker` does each run that is offered. */
export function peersOn({ checker, blobs }) {
  return {
    idle: async () => 2,
    async offer(order) {
      const running = checker.carryOut(order, { blobs }, async () => true);
      return { poll: () => running.then((result) => (result ? { result, worker: "peer" } : "withdrawn")) };
    },
  };
}
