// What Tagveil has made private: the saves that wait for an answer, and the journal.

import { facts, hostOf, moreButton, row, rowButton } from "./bookmarks.js";
import { action, card, field, formWith, h, latestOnly, link, quiet, region, toast } from "./dom.js";
import { askHiding, hide, outcomeText, progressOf, unhide } from "./hiding.js";
import { count, list, when } from "./words.js";

const STATES = {
  waiting: "Waiting to be hidden",
  hiding: "Being hidden",
  hidden: "Private",
  returning: "Waiting to be made public",
  restoring: "Being made public",
  restored: "Public again",
  released: "Changed by you",
  skipped: "Left alone",
};
const CAUSES = {
  chosen: "At your request",
  caught: "Saved as private",
  unjudged: "Saved as private, as it could not be checked in time",
  arrived: "Public for a while, then hidden",
};
const PAGE = 25;

const withAge = (entry) => ({ ...entry, at: when(entry.at) });
const story = (entry, choices) => [
  facts(hostOf(entry), entry.topics.map((each) => choices.topics[each]).join(", "), CAUSES[entry.cause], entry.at),
  facts(entry.detail),
];

// Work under way, and new bookmarks that were kept private. The overview shows this too.
export function hidingNews({ name, choices, refresh }) {
  const publish = (entry) =>
    action(async () => {
      const outcome = await askHiding(name, "/publish", { id: entry.id });
      const why = outcome.message || outcome.skipped[0]?.reason || "";
      toast(`${outcomeText("unhide", outcome)}. ${why}`, outcome.restored.length ? "good" : "bad");
      await refresh();
    });
  const answer = (rest, body) =>
    action(async () => {
      await askHiding(name, rest, body);
      await refresh();
    });
  const keep = (entries) => answer("/keep", { ids: entries.map((each) => each.id) });
  const element = region(({ progress, pending }, caught) => [
    (progress || pending > 0) &&
      card(
        null,
        progress ? progressOf(progress) : h("p", {}, `${count(pending, "change")} of visibility still to be made. Tagveil carries on as soon as it can use the site.`),
        h("button", { id: "stop", onclick: answer("/stop", {}) }, "Stop"),
      ),
    caught.length > 0 &&
      card(
        null,
        h("div", { class: "spread" }, h("h2", {}, `${count(caught.length, "new bookmark")} kept private`), caught.length > 1 && h("button", { id: "keep-all", onclick: keep(caught) }, "Keep all private")),
        h(
          "ul",
          { class: "log" },
          caught.slice(0, PAGE).map((entry) =>
            row(entry, story(entry, choices), [rowButton(`publish-${entry.id}`, "Publish", entry, publish(entry)), rowButton(`keep-${entry.id}`, "Keep private", entry, keep([entry]), "primary")]),
          ),
        ),
      ),
  ]);
  const load = latestOnly(
    async (hiding) => [hiding, hiding.caught ? await askHiding(name, "/caught") : []],
    ([hiding, caught]) => element.show(hiding, caught.map(withAge)),
  );
  return { element, update: (site) => load(site.hiding) };
}

export function hiddenView(context) {
  const { name, choices } = context;
  let [site, journal, loadedFor, limit] = [null, [], null, PAGE];
  const news = hidingNews(context);
  const summary = region(({ hidden, refusal }, kept) => [
    h("h2", { class: "verdict" }, `${hidden ? count(hidden, "bookmark") : "No bookmarks"} hidden`),
    quiet(refusal ?? "Hiding makes a bookmark private, by the site's own setting. Visitors no longer see it. You do, and so does whoever runs the site."),
    !refusal &&
      h(
        "p",
        {},
        kept.length ? `New bookmarks are kept private when they point to: ${list(kept.map((each) => choices.topics[each]))}. ` : "New bookmarks are left as you save them. ",
        h("a", { id: "kept", href: link({ site: name, view: "protection" }) }, "Change"),
      ),
    hidden > 0 && h("button", { id: "unhide", onclick: action(() => unhide(context, { all: true })) }, "Make public again…"),
  ]);
  const wanted = h("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const more = card(
    "Hide more",
    formWith([field("A tag, or a bookmark's address", wanted), h("button", {}, "Review…")], () => {
      const text = wanted.value.trim();
      return hide(context, site, { [/^https?:\/\//i.test(text) ? "urls" : "tags"]: [text] });
    }),
  );
  const log = region((shown, total) => {
    const item = (entry) =>
      row(entry, story(entry, choices), [
        h("span", { class: `pill ${entry.state}` }, STATES[entry.state]),
        entry.state === "hidden" && rowButton(`unhide-${entry.id}`, "Make public…", entry, action(() => unhide(context, { urls: [entry.url] }))),
      ]);
    return card(
      "Journal",
      total ? h("ul", { class: "log" }, shown.map(item)) : quiet("Every bookmark that Tagveil makes private will be listed here."),
      moreButton("more", total - shown.length, () => draw(limit + 4 * PAGE)),
    );
  });

  function draw(most = limit) {
    limit = most;
    log.show(journal.slice(0, limit).map(withAge), journal.length);
  }

  const load = latestOnly(() => askHiding(name, "/journal"), (entries) => (journal = entries));
  return {
    element: [news.element, h("div", { class: "columns" }, card(null, summary), more), log],
    async update(latest) {
      site = latest;
      summary.show(site.hiding, site.keep_private);
      more.hidden = Boolean(site.hiding.refusal);
      const moved = JSON.stringify([site.revision, site.hiding]);
      await Promise.all([news.update(site), moved !== loadedFor && load()]);
      loadedFor = moved;
      draw();
    },
  };
}
