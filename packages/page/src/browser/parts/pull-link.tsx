import type { ComponentChildren, VNode } from "preact";

/** A link to a page of the forge. Anyone who submits can write a label, so only a web address becomes one. */
export function PullLink({ url, children }: { url: string | undefined; children: ComponentChildren }): VNode {
  if (!url || !/^https?:\/\//i.test(url)) return <>{children}</>;
  return (
    <a class="pull" href={url} rel="noreferrer" title={url}>
      {children}
    </a>
  );
}

/** Such as "#12 by dana · ", for the review of a pull request. */
export function PullOfLabels({ labels = {} }: { labels: Record<string, string> | undefined }): VNode | null {
  const { forge, pull, url, author } = labels;
  if (!forge || !pull) return null;
  return (
    <>
      <PullLink url={url}>#{pull}</PullLink>
      {author && ` by ${author}`}
      {" · "}
    </>
  );
}
