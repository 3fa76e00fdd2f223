export { type Language, languageOf, type Source } from "./language.ts";
