// How a bookmark or a decoy appears in a list.

import { h, outward, prose } from "./dom.js";
import { count, figure } from "./words.js";

const SKIPPED_SHOWN = 100;

export const titleOf = (bookmark) => bookmark.title || bookmark.url;
export const hostOf = (bookmark) => URL.parse(bookmark.url)?.hostname;
export const tagsOf = ({ tags }) => tags?.length > 0 && h("span", { class: "chips" }, tags.map((tag) => h("bdi", { class: "tag" }, tag)));
export const facts = (...parts) => parts.some(Boolean) && h("small", {}, parts.filter(Boolean).join(" · "));

export const row = (bookmark, lines, buttons) =>
  h("li", {}, h("div", {}, outward(bookmark.url, titleOf(bookmark)), tagsOf(bookmark), lines), h("div", { class: "buttons" }, buttons));

// One of a list's many alike buttons, which a screen reader must be able to tell apart.
export const rowButton = (id, label, bookmark, onclick, kind) =>
  h("button", { id, class: kind, "aria-label": `${label} ${titleOf(bookmark)}`, onclick }, label);

export const moreButton = (id, left, onclick) => left > 0 && h("button", { id, type: "button", onclick }, `Show more (${figure(left)} left)`);

export const leftAlone = (skipped) =>
  skipped.length > 0 &&
  h(
    "details",
    { open: skipped.length <= 5 },
    h("summary", {}, `${count(skipped.length, "bookmark")} left alone`),
    h("ul", {}, skipped.slice(0, SKIPPED_SHOWN).map((each) => h("li", {}, h("bdi", {}, titleOf(each)), ": ", prose(each.reason)))),
    skipped.length > SKIPPED_SHOWN && h("small", {}, `And ${figure(skipped.length - SKIPPED_SHOWN)} more.`),
  );
