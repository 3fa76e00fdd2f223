/** The first line of Veto's comment. A forge does not show it. */
export const COMMENT_MARK = "<!-- veto -->";
