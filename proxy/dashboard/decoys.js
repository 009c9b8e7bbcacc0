// What is owed, the suggestions that wait for an answer, and the log of every decoy.

import { call, sitePath } from "./api.js";
import { action, card, confirm, h, latestOnly, link, notice, options, prose, quiet, region, toast } from "./dom.js";
import { count, makesDecoys, when } from "./words.js";

const STATES = {
  suggested: "Suggested",
  accepted: "Waiting to be posted",
  sending: "Being posted",
  unconfirmed: "Not confirmed",
  posted: "On the site",
  deleted: "Deleted",
  rejected: "Rejected",
  cancelled: "Never posted",
  withdrawn: "Taken down for you",
  adopted: "Yours now",
};
const ON_SITE = ["posted", "sending", "unconfirmed"];
const SOURCES = { seen: "Someone else's bookmark", feed: "From a feed", starter: "From the starter list" };
const PAGE = 25;

const onSite = (site) => ON_SITE.reduce((sum, state) => sum + (site.decoys[state] ?? 0), 0);

function owedText({ mode, owed, decoys, paused }, due) {
  if (!makesDecoys(mode)) return "Tagveil is posting no decoys here.";
  if (!owed.posts) return "No more decoys are needed just now. More will follow as you save bookmarks.";
  const amount = `About ${count(owed.posts, "decoy")} (${count(owed.tags, "tag")})`;
  const looking = decoys.suggested || paused ? "" : " Looking for pages to suggest…";
  if (mode === "suggest") return `${amount} would reach your rate. Only those that you accept are posted.${looking}`;
  const span = owed.days ? ` At a pace like your own, that takes about ${count(Math.ceil(owed.days), "day")}.` : "";
  return `${amount} still to post.${span}${due ? ` The next is due ${due}.` : ""}`;
}

function item(decoy, buttons) {
  const web = /^https?:\/\//i.test(decoy.url);
  const facts = [web && URL.parse(decoy.url)?.hostname, SOURCES[decoy.source], decoy.public ? "Public" : "Private", decoy.sent];
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h(web ? "a" : "span", { href: web && decoy.url, target: "_blank", rel: "noreferrer", dir: "auto" }, decoy.title || decoy.url),
      h("div", { class: "chips" }, decoy.tags.map((tag) => h("bdi", { class: "tag" }, tag))),
      h("small", {}, facts.filter(Boolean).join(" · ")),
      decoy.detail && h("small", {}, decoy.detail),
    ),
    h("div", { class: "buttons" }, decoy.state !== "suggested" && h("span", { class: `pill ${decoy.state}` }, STATES[decoy.state]), buttons),
  );
}

export function decoysView({ name, refresh }) {
  let site, loadedFor;
  let [all, filter, limit] = [[], "", PAGE];
  const post = (job, body) => call("POST", sitePath(name, `/decoys/${job}`), body);
  const result = region((outcome, verb) => {
    const skipped = outcome.skipped.map((each) => h("li", {}, `${each.title}: ${each.detail || STATES[each.state]}`));
    const text = `${verb} ${count(outcome.done, "decoy")}. ${outcome.message}${skipped.length ? " These were left alone:" : ""}`;
    return [notice(text, outcome.failed ? "bad" : "mild"), skipped.length > 0 && h("ul", {}, skipped)];
  });
  result.setAttribute("role", "status");

  async function run(job, verb, body) {
    try {
      const outcome = await post(job, body);
      result.show(outcome, verb);
      if (job === "delete") toast(outcome.done ? "Deleted." : outcome.message || "It was left alone. See why above.", outcome.done ? "good" : "bad");
    } finally {
      await refresh();
    }
  }

  const send = action(async () => {
    const points = ["This posts the remaining decoys at once, up to your daily limit.", "A burst of bookmarks is easier to spot than the usual pace."];
    if (await confirm("Post the decoys now?", points, "Post now")) await run("send", "Posted");
  });
  const purge = action(async () => {
    const points = [
      `This deletes ${count(onSite(site), "decoy")} from ${name} and switches it to Watch, so that no more are posted.`,
      "Your own bookmarks stay, and so does any decoy that you have edited.",
    ];
    if (await confirm("Remove every decoy?", points, "Purge all", "danger")) await run("purge", "Deleted");
  });
  const answer = (job, decoys) =>
    action(async () => {
      await post(job, { decoys: decoys.map((each) => each.id) });
      await refresh();
      // The pressed button has gone, so the keyboard moves on to the next suggestion.
      if (document.activeElement === document.body) document.querySelector(`[id^="${job}-"]`)?.focus();
    });
  const button = (job, label, decoy, onclick, kind) =>
    h("button", { id: `${job}-${decoy.id}`, class: kind, "aria-label": `${label} ${decoy.title}`, onclick }, label);

  function buttonsFor(decoy) {
    const remove = action(() => run("delete", "Deleted", { decoys: [decoy.id] }));
    return [
      ["suggested", "accepted"].includes(decoy.state) && button("reject", "Reject", decoy, answer("reject", [decoy])),
      decoy.state === "suggested" && button("accept", "Accept", decoy, answer("accept", [decoy]), "primary"),
      ON_SITE.includes(decoy.state) && button("delete", "Delete", decoy, remove),
    ];
  }

  const summary = region((now, due) => [
    h("h2", { class: "verdict" }, `${onSite(now) ? count(onSite(now), "decoy") : "No decoys"} on the site`),
    h("p", {}, owedText(now, due)),
    now.activity && quiet(prose(now.activity)),
    now.paused && notice(`Paused. ${now.paused}`, "mild"),
    now.refusal && quiet(now.refusal),
    h(
      "div",
      { class: "buttons start" },
      !makesDecoys(now.mode) && !now.refusal && h("a", { class: "button primary", href: link({ site: name, view: "protection" }) }, "See what decoys would do"),
      now.mode === "forge" && now.owed.posts > 0 && h("button", { id: "send", onclick: send }, "Post them now…"),
      onSite(now) > 0 && h("button", { id: "purge", class: "danger", onclick: purge }, "Purge all…"),
    ),
  ]);

  const suggestions = region(
    (waiting) =>
      waiting.length > 0 &&
      card(
        null,
        h("div", { class: "spread" }, h("h2", {}, "Waiting for your answer"), h("button", { id: "every", onclick: answer("accept", waiting) }, "Accept all of these")),
        h("ul", { class: "log" }, waiting.map((decoy) => item(decoy, buttonsFor(decoy)))),
      ),
  );

  const log = region((shown, total, states) => {
    const choose = (event) => draw(event.target.value, PAGE);
    const select = h("select", { id: "filter", "aria-label": "Show", onchange: choose }, options([["", "All"], ...states.map((each) => [each, STATES[each]])], filter));
    return card(
      null,
      h("div", { class: "spread" }, h("h2", {}, "Decoy log"), states.length > 0 && select),
      total ? h("ul", { class: "log" }, shown.map((decoy) => item(decoy, buttonsFor(decoy)))) : quiet("Every decoy will be listed here, with where it came from and what became of it."),
      total > shown.length && h("button", { id: "more", onclick: () => draw(filter, limit + 4 * PAGE) }, `Show more (${(total - shown.length).toLocaleString("en")} left)`),
    );
  });

  function draw(state = filter, most = limit) {
    const answered = all.filter((each) => each.state !== "suggested").toReversed();
    const states = Object.keys(STATES).filter((each) => answered.some((decoy) => decoy.state === each));
    [filter, limit] = [states.includes(state) ? state : "", most];
    const matching = answered.filter((each) => !filter || each.state === filter);
    suggestions.show(all.filter((each) => each.state === "suggested"));
    log.show(matching.slice(0, limit).map((each) => ({ ...each, sent: each.sent_at && `Sent ${when(each.sent_at)}` })), matching.length, states);
  }

  const load = latestOnly(() => call("GET", sitePath(name, "/decoys")), (decoys) => (all = decoys));
  return {
    element: [card(null, summary, result), suggestions, log],
    async update(latest) {
      site = latest;
      summary.show(site, site.next_decoy_at && when(site.next_decoy_at));
      const counts = JSON.stringify(site.decoys);
      // Suggestions can be replaced without any count moving.
      if (counts !== loadedFor || site.mode === "suggest") await load();
      loadedFor = counts;
      draw();
    },
  };
}
