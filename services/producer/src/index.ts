export { Tenants } from "./access/tenants.ts";
export { startProducer } from "./producer.ts";
