export { startForgeService } from "./service.ts";
