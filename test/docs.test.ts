import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { ROOT, read } from "./infra/programs.ts";

const pagesIn = (folder, recursive = false) =>
  readdirSync(join(ROOT, folder), { recursive }).flatMap((name) =>
    name.endsWith(".md") ? posix.join(folder, name) : [],
  );
const PAGES = pagesIn("docs", true);
const PACKAGE_READMES = ["packages", "services"].flatMap((parent) =>
  readdirSync(join(ROOT, parent)).map((name) => posix.join(parent, name, "README.md")),
);
const proseOf = (page) => read(page).replace(/^```.*?^```$/gms, "");

/** The anchors that git hosts give to a page's headings. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function linksOf(page) {
  const links = proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g);
  return Array.from(links, ([, path, anchor]) => ({
    page,
    target: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));
}

test("every link in the documentation leads to a file and a heading that exist", () => {
  const links = [...pagesIn("."), ...PAGES, ...PACKAGE_READMES].flatMap(linksOf);
  const isDead = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(isDead)).toEqual([]);
});

test("the README's table lists every page once", () => {
  const [, table] = read("README.md").split("\n## Documentation\n");
  expect(table.match(/docs\/[\w/-]+\.md/g).toSorted()).toEqual(PAGES.toSorted());
});
