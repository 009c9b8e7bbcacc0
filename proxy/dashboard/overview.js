import { tokenForm } from "./adding.js";
import { call, sitePath } from "./api.js";
import { legend, riskChart } from "./charts.js";
import { action, card, h, link, notice, prose, quiet, region, toast } from "./dom.js";
import { findingsCard } from "./findings.js";
import { hidingNews } from "./hidden.js";
import { profileCard } from "./profile.js";
import { bits, costAt, count, figure, list, makesDecoys, percent, when } from "./words.js";

function gauge(site, threshold) {
  const most = Math.max(2 * threshold, 1.15 * site.actual_risk_bits, 1.15 * site.apparent_risk_bits, 0.1);
  const at = (value) => `${(100 * value) / most}%`;
  return h(
    "div",
    { class: "gauge", "aria-hidden": "true" },
    h("span", { class: "zone", style: { width: at(threshold) } }),
    site.decoy_tags > 0 && h("i", { class: "actual", style: { left: at(site.actual_risk_bits) }, title: "Without decoys" }),
    h("i", { class: site.decoy_tags ? "apparent" : "actual", style: { left: at(site.apparent_risk_bits) } }),
    h("small", { class: "low" }, "Like the crowd"),
    h("small", { class: "high" }, "Unusual"),
    h("small", { class: "limit", style: { left: `clamp(3.5em, ${at(threshold)}, 100%)` } }, `Threshold ${threshold}`),
  );
}

function advice(name, site, cost) {
  const cure = site.plan?.curing_rate;
  if (!site.warning) return quiet("A low risk does not hide any single bookmark, your strongest interest or your rare tags.");
  if (site.refusal) return quiet(site.refusal);
  const button = (label, view) => h("a", { id: "advice", class: "button", href: link({ site: name, view }) }, label);
  if (cure === 0) return [quiet("Your own tags are within your threshold. The decoys are what raise it."), button("Review the decoys", "decoys")];
  if (site.audience === "public" && !site.hiding.refusal) {
    return [quiet("Try hiding first: making the right bookmarks private lowers it, and nobody can filter that out as they can decoys."), button("Compare hiding and decoys", "protection")];
  }
  if (cure == null) return [quiet("No number of decoys would bring it within your threshold, with these settings."), button("See the options", "protection")];
  if (site.mode === "forge" && site.rate >= cure && site.owed.posts) return quiet("At best, it comes within your threshold once the remaining decoys are posted.");
  return [
    quiet(`Decoy bookmarks could bring it within your threshold if they made up ${percent(cure)} of your tags. `, cost),
    button(site.mode === "forge" ? "Preview more decoys" : "See what decoys would do", "protection"),
  ];
}

// Until a history has been read, the verdict would be about nothing.
function waiting(name, site, refresh) {
  const heading = (text) => h("h2", { class: "verdict" }, text);
  if (!site.own) return [heading("Part of the crowd"), quiet(`This is not your account. Tagveil has counted ${count(site.posts_seen, "post")} from other people.`)];
  if (site.mode === "off") return [heading("Switched off"), quiet("Nothing is being read. Switch this site on under Protection.")];
  if (site.connected) return [heading("Reading your bookmarks…"), h("progress", { "aria-label": "Reading" })];
  return [
    heading("Not connected yet"),
    h("p", {}, `Tagveil has read none of your bookmarks. ${site.takes_token ? "Give it a token, or use" : "Use"} your site in a browser that goes through Tagveil.`),
    site.takes_token && tokenForm(name, site, refresh),
    h("a", { id: "advice", class: site.takes_token ? "button" : "button primary", href: link({ view: "setup" }) }, "Set up a browser"),
  ];
}

function risk(name, site, threshold, enough, cost) {
  if (site.collecting) {
    return [
      h("h2", {}, "Still collecting tags"),
      h("p", {}, `To say whether your mix of interests stands out, Tagveil needs ${enough} tags with a topic, and has ${site.real_tags}. With fewer, chance alone would make anyone look unusual.`),
      h("progress", { max: enough, value: site.real_tags, "aria-label": "Tags seen" }),
    ];
  }
  const viewer = site.audience === "public" ? "visitors" : "whoever runs the site";
  const leading = site.leading_categories.length > 0 && ` What shows most: ${list(site.leading_categories)}.`;
  return [
    h("h2", { class: site.warning && "bad" }, site.warning ? "Your tags stand out" : "Your mix of interests is within your threshold"),
    h("p", {}, `To ${viewer}, you look `, h("b", {}, `more unusual than ${percent(Math.min(site.more_unusual_than, 0.99))}`), " of reference users.", leading),
    h(
      "p",
      { class: "figure" },
      h("span", { class: site.decoy_tags ? "apparent" : "actual" }, h("b", {}, bits(site.apparent_risk_bits)), " of risk"),
      site.decoy_tags > 0 && h("span", { class: "actual" }, `${site.actual_risk_bits.toFixed(2)} without decoys`),
    ),
    gauge(site, threshold),
    advice(name, site, cost),
    h(
      "details",
      {},
      h("summary", { id: "meaning" }, "What does this number mean?"),
      quiet("It compares the topics of your tags with everyone else's. At 0 bits your mix is the crowd's, and a profiler learns nothing from it. The higher it is, the more your mix says about you. The threshold is where Tagveil warns you. Reference users are real people from a public sample of the Delicious bookmarking site."),
    ),
  ];
}

function connection(site) {
  if (site.mode === "off") return "Switched off";
  if (!site.connected) return site.takes_token ? "No login or token" : "No login seen";
  return site.has_token ? "By token" : "Logged in";
}

function account(name, site, times, sync) {
  const visitors = site.audience === "public";
  const rows = [
    (site.uses_login || site.has_token || site.mode === "off") && ["Connection", h("span", { class: `state ${site.connected ? "good" : ""}` }, connection(site))],
    ["Last save noticed", times.bookmark],
    ["History read", times.sync],
    ["Your bookmarks", figure(site.all_bookmarks)],
    visitors && ["Public bookmarks", figure(site.bookmarks)],
    [visitors ? "Public tags" : "Tags", figure(site.all_tags)],
    ["Of those, with a topic", figure(site.real_tags)],
    site.hiding.hidden > 0 && ["Hidden by Tagveil", figure(site.hiding.hidden)],
    (makesDecoys(site.mode) || site.decoy_tags > 0) && ["Decoys on the site", figure(site.decoys.posted ?? 0)],
  ];
  const unconnected = site.takes_token && site.own && site.mode !== "off" && !site.connected && site.all_bookmarks > 0;
  return [
    h("dl", {}, rows.filter(Boolean).map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)))),
    site.all_tags > 0 && h("small", {}, "A tag counts once for each bookmark that has it."),
    site.activity && quiet(prose(site.activity)),
    site.paused && notice(`Paused. ${site.paused}`, "mild"),
    site.connected && site.own && h("button", { id: "sync", onclick: sync }, "Read my history again"),
    unconnected && h("a", { id: "connect", class: "button", href: link({ site: name, view: "settings" }) }, "Give a token"),
  ];
}

function historyChart(points, site, threshold) {
  const [from, to] = [points[0].at, Math.max(Date.now() / 1000, points.at(-1).at + 1)];
  const style = to - from < 86400 ? { timeStyle: to - from < 300 ? "medium" : "short" } : { dateStyle: "medium" };
  // A risk holds until the next change, so the line moves in steps.
  const line = (kind) => ({
    kind,
    points: points.flatMap((point, place) => [[point.at, point[kind]], [points[place + 1]?.at ?? to, point[kind]]]),
  });
  return {
    lines: [line("actual"), ...(points.some((point) => point.actual !== point.apparent) ? [line("apparent")] : [])],
    span: [from, to],
    ticks: [[from, new Date(from * 1000).toLocaleString(undefined, style)], [to, "now"]],
    threshold,
    description: `Risk over time, from ${bits(points[0].apparent)} to ${bits(points.at(-1).apparent)}`,
  };
}

export function overviewView(context) {
  const { name, choices, refresh } = context;
  const sync = action(async () => {
    await call("POST", sitePath(name, "/sync"));
    toast("Your history is up to date.");
    await refresh();
  });
  const problems = region((texts) => texts.map((text) => notice(text)));
  const first = region((site) => waiting(name, site, refresh), card());
  const summary = region((site, threshold, cost) => risk(name, site, threshold, choices.enough_tags, cost), card());
  const state = region((site, times) => account(name, site, times, sync));
  const [news, findings, profile] = [hidingNews(context), findingsCard(context), profileCard(context)];
  const [chart, key] = [riskChart(), region(legend)];
  const past = card("Risk over time", key, chart);
  past.hidden = true;
  const columns = h("div", { class: "overview" }, h("div", { class: "stack" }, first, findings.element), summary, card("This account", state));
  return {
    element: [problems, news.element, columns, profile.element, past],
    async update(site, { threshold_bits: threshold }) {
      const { own, mode, connected, takes_token, token_help, url } = site;
      // Some sites have no history to read, and a failed reading is no reading under way.
      const known = own && Boolean(site.all_bookmarks || site.synced_at || (connected && !site.activity && (site.paused || site.problems.length)));
      [first.hidden, findings.element.hidden, summary.hidden] = [known, !known, !known];
      first.show({ own, mode, connected, takes_token, token_help, url, posts_seen: own ? 0 : site.population_posts_seen });
      problems.show(site.problems.filter((text) => text !== site.paused));
      const cure = site.warning && site.plan?.curing_rate;
      const cost = cure && costAt(choices, site.strategy, Math.round(cure * 100));
      summary.show({ ...site, next_decoy_at: null, activity: null }, threshold, cost);
      const ago = (at) => (at ? when(at) : "not yet");
      state.show(site, { bookmark: ago(site.last_bookmark_at), sync: ago(site.synced_at) });
      const parts = [profile, news, ...(known ? [findings] : [])];
      const [points] = await Promise.all([call("GET", sitePath(name, "/risk-history")), ...parts.map((part) => part.update(site))]);
      past.hidden = site.collecting || !points.length;
      if (past.hidden) return;
      const drawn = historyChart(points, site, threshold);
      key.show([["actual", "Your real tags"], ...(drawn.lines.length > 1 ? [["apparent", "What others see"]] : []), ["safe", "Within your threshold"]]);
      chart.show(drawn);
    },
  };
}
