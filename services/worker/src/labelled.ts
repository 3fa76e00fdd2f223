import { type Fleet, offerLabels, type Part, type QueueName, repeat, within } from "@veto/fleet";

const OFFER_MS = 500;
const ANSWER_MS = 2000;

/** Keeps a consumer on each queue whose tasks ask for no label that this worker lacks. */
export function serveLabels<Consumer extends Part>(
  { redis, settings, service }: Fleet,
  consume: (queue: QueueName) => Consumer,
): Part & { consumers(): Consumer[] } {
  const consumers = new Map<QueueName, Consumer>();
  const offer = async (): Promise<void> => {
    if (settings.labels.length === 0) return;
    for (const queue of await within(ANSWER_MS, offerLabels(redis, settings.labels))) {
      if (!consumers.has(queue)) consumers.set(queue, consume(queue));
    }
  };
  const offers = repeat(OFFER_MS, offer, (err) => service.log.debug({ err }, "the labels were not offered"));
  return {
    consumers: () => [...consumers.values()],
    async stop() {
      await offers.stop();
      await Promise.all([...consumers.values()].map((consumer) => consumer.stop()));
    },
  };
}
