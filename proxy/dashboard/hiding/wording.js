// A bookmark is made private and public again. Where nothing can be private, a post is taken down and put back.

import { count, isOrAre } from "../lib/words.js";

const madeAs = (as) => ({
  question: `Make these ${as}?`,
  nothing: `Nothing to make ${as}`,
  doing: `Making bookmarks ${as}`,
  button: (number) => `Make ${count(number, "bookmark")} ${as}`,
  done: (number) =>
    number ? `${count(number, "bookmark")} ${isOrAre(number)} now ${as}` : `No bookmark was made ${as}`,
});

const moved = (verb, doing, done, where) => ({
  question: `${verb} these ${where}?`,
  nothing: `Nothing to ${verb.toLowerCase()} ${where}`,
  doing: `${doing} posts ${where}`,
  button: (number) => `${verb} ${where} ${count(number, "post")}`,
  done: (number) => (number ? `${count(number, "post")} ${done} ${where}` : `No post was ${done} ${where}`),
});

const BOOKMARKS = {
  hide: madeAs("private"),
  unhide: madeAs("public"),
  noun: "bookmark",
  state: "Private",
  undo: "Make public…",
  meaning:
    "Hiding makes a bookmark private, by the site's own setting. Visitors no longer see it. You do, and so does whoever runs the site.",
  afterwards: "You still see them when you are logged in, and so does whoever runs the site.",
  guard: "From now on, a new save that is close to it is made private, and you are told. That check misses some.",
};

const POSTS = {
  hide: moved("Take", "Taking", "taken", "down"),
  unhide: moved("Put", "Putting", "put", "back"),
  noun: "post",
  state: "In the vault",
  undo: "Put back…",
  meaning:
    "Nothing on this site can be private, so hiding a post takes it down. Tagveil's vault on this computer then holds the only copy.",
  afterwards: "Tagveil's vault on this computer now holds the only copy. Hidden says how to back it up.",
  guard: "From now on, you are warned of a new post that is close to it. None is taken down unless you ask.",
};

export const wordsFor = (site) => (site.hiding.takes_down ? POSTS : BOOKMARKS);
