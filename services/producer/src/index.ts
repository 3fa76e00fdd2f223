export { startProducer } from "./producer.ts";
