// What is owed, the suggestions that wait for an answer, and the log of every decoy.

import { call, sitePath } from "./api.js";
import { facts, hostOf, moreButton, row, rowButton, titleOf } from "./bookmarks.js";
import { action, card, confirm, h, latestOnly, link, notice, options, outward, prose, quiet, region, toast } from "./dom.js";
import { hide } from "./hiding.js";
import { count, figure, makesDecoys, when } from "./words.js";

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
  adopted: "Kept",
};
const MAYBE_ON_SITE = ["posted", "sending", "unconfirmed"];
const SOURCES = { seen: "Someone else's bookmark", feed: "From a feed", starter: "From the starter list" };
const PAGE = 25;

export const maybeOnSite = (site) => MAYBE_ON_SITE.reduce((sum, state) => sum + (site.decoys[state] ?? 0), 0);

function owedText({ mode, owed, decoys, paused, connected, daily_cap: cap }, due) {
  if (!makesDecoys(mode)) return "Tagveil is posting no decoys here.";
  if (!owed.posts) return "No more decoys are needed just now. More will follow as you save bookmarks.";
  const amount = `About ${count(owed.posts, "decoy")} (${count(owed.tags, "tag")})`;
  if (!cap) return `${amount} would reach your rate, but none will be posted while your daily limit is 0.`;
  const looking = decoys.suggested || paused ? "" : " Looking for pages to suggest…";
  if (mode === "suggest") return `${amount} would reach your rate. Only those that you accept are posted.${looking}`;
  if (!connected) return `${amount} still to post. None can go out until Tagveil has a login or a token.`;
  const span = owed.days ? ` At a pace like your own, that takes about ${count(Math.ceil(owed.days), "day")}.` : "";
  return `${amount} still to post.${span}${due && !paused ? ` The next is due ${due}.` : ""}`;
}

const item = (decoy, buttons) =>
  row(
    decoy,
    [
      decoy.notes && h("q", { dir: "auto" }, decoy.notes),
      decoy.state === "suggested" && h("small", {}, decoy.url),
      facts(decoy.state !== "suggested" && hostOf(decoy), SOURCES[decoy.source], decoy.public ? "Public" : "Private", decoy.sent),
      facts(decoy.detail),
    ],
    [decoy.state !== "suggested" && h("span", { class: `pill ${decoy.state}` }, STATES[decoy.state]), buttons],
  );

function supply(feeds, isOpen) {
  const lines = (some) => some.length > 0 && h("ul", {}, some.map((feed) => h("li", {}, h("bdi", {}, feed.name), ": ", h("span", { class: "quiet" }, feed.outcome))));
  const others = feeds.filter((feed) => !feed.added);
  const [pages, empty] = [others.reduce((sum, feed) => sum + feed.pages, 0), others.filter((feed) => !feed.pages).length];
  const total = `${count(pages, "page")} from ${count(others.length - empty, "feed")}${empty ? `; ${figure(empty)} gave none` : ""}`;
  return card("Where the pages come from", lines(feeds.filter((feed) => feed.added)), others.length > 0 && h("details", { open: isOpen }, h("summary", { id: "feeds" }, total), lines(others)));
}

export function decoysView(context) {
  const { name, refresh } = context;
  let site, loadedFor;
  let [all, filter, limit] = [[], "", PAGE];
  const post = (job, body) => call("POST", sitePath(name, `/decoys/${job}`), body);
  const result = region((outcome, verb) => {
    const skipped = outcome.skipped.map((each) => h("li", {}, outward(each.url, titleOf(each)), `: ${each.detail || STATES[each.state]}`));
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
      `This deletes ${count(maybeOnSite(site), "decoy")} from ${name} and switches it to Watch, so that no more are posted.`,
      "Your own bookmarks stay. So does any decoy that you have made your own, and each of those is listed afterwards.",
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
  const button = (job, label, decoy, onclick, kind) => rowButton(`${job}-${decoy.id}`, label, decoy, onclick, kind);

  function buttonsFor(decoy) {
    const kept = decoy.state === "adopted";
    const remove = action(async () => {
      const points = [`“${titleOf(decoy)}” began as a decoy, and was kept as yours. ${decoy.detail}`, "Whatever you have added to it is deleted with it."];
      if (!kept || (await confirm("Delete this bookmark?", points, "Delete it", "danger"))) await run("delete", "Deleted", { decoys: [decoy.id], kept });
    });
    return [
      ["suggested", "accepted"].includes(decoy.state) && button("reject", "Reject", decoy, answer("reject", [decoy])),
      decoy.state === "suggested" && button("accept", "Accept", decoy, answer("accept", [decoy]), "primary"),
      kept && decoy.public && !site.hiding.refusal && button("hide", "Make private…", decoy, action(() => hide(context, site, { urls: [decoy.url] }))),
      (kept || MAYBE_ON_SITE.includes(decoy.state)) && button("delete", "Delete", decoy, remove),
    ];
  }

  const summary = region((now, due) => {
    const { posted = 0, adopted = 0 } = now.decoys;
    const unsure = maybeOnSite(now) - posted;
    return [
      h("h2", { class: "verdict" }, `${posted ? count(posted, "decoy") : "No decoys"} ${unsure ? "known to be " : ""}on the site`),
      unsure > 0 && h("p", {}, `The site has not confirmed ${count(unsure, posted ? "other" : "decoy")} yet.`),
      adopted > 0 && h("p", {}, `${count(adopted, "former decoy")} ${adopted === 1 ? "is" : "are"} kept there as yours.`),
      h("p", {}, owedText(now, due)),
      now.purge_unfinished && notice("The last purge did not finish, so decoys may still be on the site."),
      now.activity && quiet(prose(now.activity)),
      now.paused && notice(`Paused. ${now.paused}`, "mild"),
      now.refusal && quiet(now.refusal),
      h(
        "div",
        { class: "buttons start" },
        !makesDecoys(now.mode) && !now.refusal && h("a", { class: "button primary", href: link({ site: name, view: "protection" }) }, "See what decoys would do"),
        now.mode === "forge" && now.connected && now.daily_cap > 0 && now.owed.posts > 0 && h("button", { id: "send", onclick: send }, "Post them now…"),
        (maybeOnSite(now) > 0 || now.purge_unfinished) && h("button", { id: "purge", class: "danger", onclick: purge }, now.purge_unfinished ? "Finish the purge…" : "Purge all…"),
      ),
    ];
  });
  const feeds = region((each) => each.length > 0 && supply(each, feeds.querySelector("details")?.open));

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
      moreButton("more", total - shown.length, () => draw(filter, limit + 4 * PAGE)),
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
    element: [card(null, summary, result), suggestions, log, feeds],
    async update(latest, status) {
      site = latest;
      summary.show(site, site.next_decoy_at && when(site.next_decoy_at));
      feeds.show(makesDecoys(site.mode) ? status.feeds : []);
      const counts = JSON.stringify([site.decoys, site.revision]);
      // Suggestions can be replaced without any count moving.
      if (counts !== loadedFor || site.mode === "suggest") await load();
      loadedFor = counts;
      draw();
    },
  };
}
