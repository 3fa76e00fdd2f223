/** A browser that blocks site data throws at any use of its storage. What it would have kept then lasts until the page is reloaded. */
export function unlessBlocked<Result>(use: () => Result): Result | null {
  try {
    return use();
  } catch {
    return null;
  }
}
