import { objectAt } from "./reply-objects.ts";

export interface Answer {
  /** The reply, with a mark in place of each draft. */
  text: string;
  hasDrafts: boolean;
  /** The drafts that lack one of their two tags. That tag may be a quote from the change, and the draft the real answer. */
  doubtful: string[];
}

const MARK = "\n…\n";
const BRACE_OR_TAG = /\{|(?<!`)<(\/?)think(?:ing)?(?:\s[^<>]{0,100})?>/gi;
const CLOSING = /<\/think(?:ing)?\s*>/gi;

/** Takes out what a model wrote while it was thinking. A tag inside an object, or in backticks, is only text. */
export function answerOf(reply: string): Answer {
  const doubtful: string[] = [];
  let text = "";
  let from = 0;
  BRACE_OR_TAG.lastIndex = 0;
  for (let match = BRACE_OR_TAG.exec(reply); match; match = BRACE_OR_TAG.exec(reply)) {
    const [, slash] = match;
    if (slash === undefined) {
      BRACE_OR_TAG.lastIndex = objectAt(reply, match.index)?.end ?? BRACE_OR_TAG.lastIndex;
      continue;
    }
    text += reply.slice(from, match.index);
    if (slash) {
      // Some models get the opening tag in their prompt, and write only the closing one.
      doubtful.push(text);
      text = "";
    } else {
      CLOSING.lastIndex = BRACE_OR_TAG.lastIndex;
      const isClosed = CLOSING.test(reply);
      if (!isClosed) doubtful.push(reply.slice(BRACE_OR_TAG.lastIndex));
      BRACE_OR_TAG.lastIndex = isClosed ? CLOSING.lastIndex : reply.length;
    }
    text += MARK;
    from = BRACE_OR_TAG.lastIndex;
  }
  return { text: text + reply.slice(from), hasDrafts: from > 0, doubtful };
}
