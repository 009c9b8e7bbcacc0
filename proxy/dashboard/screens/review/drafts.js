// What has been ticked and not yet sent, kept so that a reload loses nothing. A browser may write this storage to
// disk, so it holds only short marks, from which no address can be read.

import { useState } from "../../lib/html.js";

export function markOf({ url }) {
  let mark = 0;
  for (const character of url) mark = (Math.imul(mark, 31) + character.codePointAt(0)) | 0;
  return mark;
}

export function useDraft(name, initial) {
  const [draft, setDraft] = useState(() => JSON.parse(sessionStorage.getItem(name)) ?? initial);
  const change = (changes) =>
    setDraft((earlier) => {
      const next = { ...earlier, ...(typeof changes === "function" ? changes(earlier) : changes) };
      sessionStorage.setItem(name, JSON.stringify(next));
      return next;
    });
  return [draft, change];
}

export function dropDrafts(id) {
  for (const name of Object.keys(sessionStorage).filter((each) => each.endsWith(`/${id}`)))
    sessionStorage.removeItem(name);
}
