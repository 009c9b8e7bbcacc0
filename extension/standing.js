// The top of the popup: what the site gives away, saves that were made private, and what has gone wrong.

import { $, element, guarded, prose, say } from "./dom.js";

const MOST_CAUGHT = 2;

const CAUSES = {
  caught: "Tagveil saved this as private",
  unjudged: "Tagveil could not check this in time, so saved it as private",
  arrived: "Tagveil made this private, after it was public for a while",
};

function verdict(site) {
  const { headline, level, text } = site.verdict;
  if (site.mode === "off") return ["Switched off", "", site.findings.count ? `When it was last read: ${text}` : null];
  if (!site.own) return ["Part of the crowd", "", `${site.population_posts_seen} posts seen.`];
  const leading = new Intl.ListFormat("en-GB").format(site.leading_categories);
  const details = [text];
  if (site.warning) details.push(`You stand out mostly because of ${leading}.`);
  if (!site.findings.count) details.push(...site.coverage.slice(0, -1)); // the last says what `text` does
  return [headline, level === "warning" ? "bad" : "", details.join(" ")];
}

export const nextStep = (site) => site.own && site.mode !== "off" && site.advice.find((step) => step.button);

export function showStanding(site) {
  const [heading, tone, detail] = verdict(site);
  say("verdict", heading);
  $("verdict").className = tone;
  say("detail", detail);
  say("look", nextStep(site)?.button);
}

export function showProblems(status, site) {
  const problems = new Set([...(status?.problems ?? []), ...(site?.problems ?? []), site?.paused].filter(Boolean));
  $("problems").replaceChildren(...[...problems].map((text) => element("p", { className: "notice" }, ...prose(text))));
}

const button = (label, action) => element("button", { onclick: guarded(action) }, label);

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
