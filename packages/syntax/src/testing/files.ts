/** A side of a change that has these texts, by path. */
export const filesOf = (texts) => ({
  paths: new Set(Object.keys(texts)),
  text: async (path) => texts[path],
  mentioning: async (words) => Object.keys(texts).filter((path) => words.some((word) => texts[path].includes(word))),
});
