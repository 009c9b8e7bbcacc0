import { call, sitePath } from "./api.js";
import { legend, riskChart } from "./charts.js";
import { action, card, h, link, notice, prose, quiet, region, toast } from "./dom.js";
import { profileCard } from "./profile.js";
import { bits, costAt, count, list, makesDecoys, percent, when } from "./words.js";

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
  const button = (label, view) => h("a", { id: "advice", class: "button primary", href: link({ site: name, view }) }, label);
  if (cure === 0) return [quiet("Your own tags are within your threshold. The decoys are what raise it."), button("Review the decoys", "decoys")];
  if (cure == null) return [quiet("No number of decoys would bring it within your threshold, with these settings."), button("See the options", "protection")];
  if (site.mode === "forge" && site.rate >= cure) return quiet("It should come within your threshold once the remaining decoys are posted.");
  return [
    quiet(`Decoy bookmarks could bring it within your threshold if they made up ${percent(cure)} of your tags. `, cost),
    button(site.mode === "forge" ? "Preview more decoys" : "See what decoys would do", "protection"),
  ];
}

function collecting(name, site, enough) {
  return [
    h("h2", { class: "verdict" }, "Still collecting"),
    h("p", {}, `Tagveil has seen ${site.real_tags} of the ${enough} tags that it needs. With fewer, chance alone would make anyone look unusual.`),
    h("progress", { max: enough, value: site.real_tags, "aria-label": "Tags seen" }),
    site.mode === "off" && quiet("This site is switched off, so nothing is being counted. Switch it on under Protection."),
    site.mode !== "off" && !site.connected && [
      quiet("Log in to your site in a browser that uses Tagveil. It then counts each bookmark that you save, and reads your earlier ones where the site allows."),
      h("a", { id: "advice", class: "button primary", href: link({ view: "setup" }) }, "Set up a browser"),
      quiet(prose(`If the address above is wrong: \`tagveil site set ${name} --url ADDRESS\``)),
    ],
  ];
}

function verdict(name, site, threshold, enough, cost) {
  if (!site.own) {
    return [h("h2", { class: "verdict" }, "Part of the crowd"), quiet(`This is not your account. Tagveil has counted ${count(site.population_posts_seen, "post")} from other people.`)];
  }
  if (site.collecting) return collecting(name, site, enough);
  const viewer = site.audience === "public" ? "visitors" : "whoever runs the site";
  const leading = site.leading_categories.length > 0 && ` What shows most: ${list(site.leading_categories)}.`;
  return [
    h("h2", { class: `verdict ${site.warning ? "bad" : "good"}` }, site.warning ? "Your tags stand out" : "Within your threshold"),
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

function health(site, times, sync) {
  const on = site.mode !== "off";
  const rows = [
    (site.uses_login || !on) && ["Connection", h("span", { class: `state ${site.connected ? "good" : ""}` }, !on ? "Switched off" : site.connected ? "Logged in" : "No login seen")],
    ["Last bookmark seen", times.bookmark],
    ["History read", times.sync],
    ["Your bookmarks", site.bookmarks.toLocaleString("en")],
    ["Tags counted", site.real_tags.toLocaleString("en")],
    site.uncategorised_share > 0 && ["Tags with no topic", percent(site.uncategorised_share)],
    (makesDecoys(site.mode) || site.decoy_tags > 0) && ["Decoys on the site", (site.decoys.posted ?? 0).toLocaleString("en")],
  ];
  return [
    h("dl", {}, rows.filter(Boolean).map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)))),
    site.activity && quiet(prose(site.activity)),
    site.paused && notice(`Paused. ${site.paused}`, "mild"),
    site.problems.filter((text) => text !== site.paused).map((text) => notice(text)),
    site.connected && site.own && h("button", { id: "sync", onclick: sync }, "Read my history again"),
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
  const summary = region((site, threshold, cost) => verdict(name, site, threshold, choices.enough_tags, cost));
  const state = region((site, times) => health(site, times, sync));
  const [profile, chart, key] = [profileCard(context), riskChart(), region(legend)];
  const past = card("Risk over time", key, chart);
  past.hidden = true;
  return {
    element: [h("div", { class: "columns" }, card(null, summary), card("Health", state)), profile.element, past],
    async update(site, { threshold_bits: threshold }) {
      const cure = site.warning && site.plan.curing_rate;
      const cost = cure && costAt(choices, site.strategy, Math.round(cure * 100));
      summary.show({ ...site, owed: null, next_decoy_at: null, activity: null }, threshold, cost);
      const ago = (at) => (at ? when(at) : "not yet");
      state.show(site, { bookmark: ago(site.last_bookmark_at), sync: ago(site.synced_at) });
      const [points] = await Promise.all([call("GET", sitePath(name, "/risk-history")), profile.update(site)]);
      past.hidden = site.collecting || !points.length;
      if (past.hidden) return;
      const drawn = historyChart(points, site, threshold);
      key.show([["actual", "Your real tags"], ...(drawn.lines.length > 1 ? [["apparent", "What others see"]] : []), ["safe", "Within your threshold"]]);
      chart.show(drawn);
    },
  };
}
