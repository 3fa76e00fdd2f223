/** Text from a task or a log, with whatever a terminal would act on spelled out. Tabs and newlines stay. */
export function plain(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
