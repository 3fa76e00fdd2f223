export { fixedFolderOf, type Matcher, matcherOf } from "./matcher.ts";
