// A module of its own, so that the bundle loads it only when it is needed.
export { transform } from "sucrase";
