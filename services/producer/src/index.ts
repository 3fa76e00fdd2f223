export { startProducer } from "./producer.ts";
export { ROUTES } from "./routes/table.ts";
