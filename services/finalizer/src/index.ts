export { startFinalizer } from "./finalizer.ts";
