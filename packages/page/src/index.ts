export { loadPage, type Page, type PageFile } from "./load-page.ts";
