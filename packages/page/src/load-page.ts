import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "@veto/installation";

export interface PageFile {
  route: string;
  contentType: string;
  body: Buffer;
}

export interface Page {
  contentSecurityPolicy: string;
  files: PageFile[];
}

/** With no Trusted Types policy allowed, the browser refuses to turn any text into markup, even if our code asks. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const FILES = [
  { route: "/", name: "index.html", contentType: "text/html; charset=utf-8" },
  { route: "/page/app.js", name: "app.js", contentType: "text/javascript; charset=utf-8" },
  { route: "/page/app.css", name: "app.css", contentType: "text/css; charset=utf-8" },
  { route: "/page/icon.svg", name: "icon.svg", contentType: "image/svg+xml" },
];

/** The built page. Its files hold no data, so they are served without a token. */
export async function loadPage(): Promise<Page> {
  const folder = join(packageRoot(), "dist/page");
  const files = FILES.map(async ({ name, ...file }) => ({ ...file, body: await readFile(join(folder, name)) }));
  return { contentSecurityPolicy: CONTENT_SECURITY_POLICY, files: await Promise.all(files) };
}
