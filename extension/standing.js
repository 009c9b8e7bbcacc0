// The top of the popup: what the site gives away, saves that were made private, and what has gone wrong.

import { $, element, guarded, prose, say } from "./dom.js";

const MOST_CAUGHT = 2;
const TONES = { warning: "bad", clear: "good", unknown: "" };
const CAUSES = {
  caught: "Tagveil saved this as private",
  unjudged: "Tagveil could not check this in time, so saved it as private",
  arrived: "Tagveil made this private, after it was public for a while",
};

function verdict(site) {
  const { headline, level, text } = site.verdict;
  if (site.mode === "off") return ["Switched off", "", site.findings.count ? `When it was last read: ${text}` : null];
  if (!site.own) return ["Part of the crowd", "", `${site.population_posts_seen} posts seen.`];
  const topics = new Intl.ListFormat("en-GB").format(site.leading_categories);
  const more = [
    site.warning && `You stand out mostly because of ${topics}.`,
    site.collecting && site.all_bookmarks && `Tags still needed: ${site.tags_needed}.`,
    site.collecting && site.uses_login && !site.connected && "Log in to the site to start.",
  ];
  return [headline, TONES[level], [text, ...more].filter(Boolean).join(" ")];
}

export function showStanding(site) {
  const [heading, tone, detail] = verdict(site);
  say("verdict", heading);
  $("verdict").className = tone;
  say("detail", detail);
  $("look").hidden = !site.findings.count;
}

export function showProblems(status, site) {
  const problems = new Set([...(status?.problems ?? []), ...(site?.problems ?? []), site?.paused].filter(Boolean));
  $("problems").replaceChildren(...[...problems].map((text) => element("p", { className: "notice" }, ...prose(text))));
}

// An answer moves the next save up under the pointer, where the second half of a double click would publish it.
const button = (label, action) =>
  element("button", { onclick: guarded(({ detail }) => detail > 1 || action()) }, label);

export function showCaught(entries, { publish, keep }) {
  const cards = entries.slice(0, MOST_CAUGHT).map((entry) =>
    element(
      "div",
      { className: "notice mild caught" },
      element("p", {}, `${CAUSES[entry.cause]}:`),
      element("b", { title: entry.url }, entry.title || entry.url),
      element(
        "div",
        { className: "row" },
        button("Keep private", () => keep(entry)),
        button("Publish", () => publish(entry)),
      ),
    ),
  );
  if (entries.length > MOST_CAUGHT)
    cards.push(element("p", { className: "quiet" }, `${entries.length - MOST_CAUGHT} more to answer after these.`));
  $("caught").replaceChildren(...cards);
}
