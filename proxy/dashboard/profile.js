// The three profiles in one chart. Each topic opens to show its tags.

import { call, sitePath } from "./api.js";
import { legend } from "./charts.js";
import { action, answers, card, field, h, latestOnly, openDialog, options, question, quiet, region, toast } from "./dom.js";
import { bits, count, percent } from "./words.js";

const NO_TOPIC = "";

function seriesOf(site) {
  return [
    ["actual", "Your real tags", site.profile],
    site.decoy_tags > 0 && ["apparent", "What others see, with decoys", site.apparent_profile],
    ["crowd", "The crowd", site.population],
  ].filter(Boolean);
}

function bars(category, series, widest) {
  return series.map(([kind, label, shares]) =>
    h(
      "span",
      { class: "bar", role: "img", "aria-label": `${label}: ${percent(shares[category])}` },
      h("i", { class: kind, style: { width: `calc((100% - 3em) * ${shares[category] / widest})` } }),
      h("small", {}, percent(shares[category])),
    ),
  );
}

// Resolves to the correction to send, or to nothing.
async function askCorrection(entry, category, categories) {
  const select = h("select", {}, options([...categories.map((each) => [each, each]), [NO_TOPIC, "No topic (not counted)"]], category));
  const pressed = await openDialog(
    question("Correct “", h("bdi", {}, entry.tag), "”"),
    field("Topic", select, "This changes how Tagveil counts the tag, on all your sites. Your bookmarks stay as they are."),
    answers(
      entry.corrected && h("button", { value: "reset" }, "Undo my correction"),
      h("button", {}, "Cancel"),
      h("button", { value: "save", class: "primary" }, "Save"),
    ),
  ).answer;
  return { save: { categories: { [entry.tag]: select.value || null } }, reset: { reset: [entry.tag] } }[pressed];
}

export function profileCard({ name, choices, refresh }) {
  const opened = new Set();
  let site, counted;

  async function correct(entry, present) {
    const body = await askCorrection(entry, present, choices.categories);
    if (!body) return;
    const [[tag, category]] = Object.entries(await call("POST", "/corrections", body));
    toast(`“${tag}” now counts as ${category ?? "no topic"}.`);
    counted = null;
    await refresh();
  }

  function tagList(category, group) {
    if (!group) return quiet("None of your tags is about this.");
    const chip = (entry) =>
      h(
        "button",
        { id: `tag-${entry.tag}`, class: `chip ${entry.real ? "" : "decoy"}`, onclick: action(() => correct(entry, category)) },
        h("bdi", {}, entry.tag),
        h("small", {}, [entry.real, entry.decoy && count(entry.decoy, "decoy"), entry.corrected && "corrected"].filter(Boolean).join(" · ")),
      );
    const more = group.total - group.tags.length;
    return h("div", { class: "chips" }, group.tags.map(chip), more > 0 && quiet(`${more.toLocaleString("en")} more: search to find them.`));
  }

  const rows = region((series, terms, groups, searching) => {
    const widest = Math.max(...series.flatMap(([, , shares]) => Object.values(shares)));
    const [[, , own], [, , next]] = series;
    const order = choices.categories.toSorted((one, other) => own[other] - own[one] || next[other] - next[one]);
    const shown = [...order, NO_TOPIC].filter((category) => groups[category] || (category && !searching));
    const row = (category) => {
      const remember = (event) => searching || (event.target.open ? opened.add(category) : opened.delete(category));
      const term = terms?.[category];
      const adds = Math.abs(term) >= 0.005 && `${term > 0 ? "+" : "−"}${bits(Math.abs(term))}`;
      return h(
        "details",
        { class: "topic", open: searching || opened.has(category), ontoggle: remember },
        h(
          "summary",
          { id: `topic-${category}` },
          h("span", {}, category || "No topic"),
          h("span", { class: "bars" }, category ? bars(category, series, widest) : h("small", {}, `${count(groups[category].total, "different tag")}, not counted`)),
          h("small", { class: "adds", title: "What this topic adds to your risk" }, adds),
        ),
        tagList(category, groups[category]),
      );
    };
    return shown.length ? shown.map(row) : quiet("No tag has that in it.");
  }, h("div", { class: "topics" }));

  const search = h("input", { type: "search", placeholder: "Find a tag", "aria-label": "Find a tag" });
  const load = latestOnly(
    () => call("GET", sitePath(name, `/tags?${new URLSearchParams({ search: search.value })}`)),
    (groups) => rows.show(seriesOf(site), site.collecting ? null : site.risk_terms, groups, search.value.trim() !== ""),
  );
  search.addEventListener("input", () => load().catch((error) => toast(error.message, "bad")));
  const key = region(legend);
  const element = card(
    null,
    h("div", { class: "spread" }, h("h2", {}, "What your tags are about"), search),
    quiet("Open a topic to see its tags, and choose a tag to correct its topic. The topics' bits add up to your risk."),
    key,
    rows,
  );
  element.hidden = true;
  return {
    element,
    async update(latest) {
      site = latest;
      const series = seriesOf(site);
      element.hidden = !site.real_tags && !site.uncategorised_share;
      key.show(series.map(([kind, label]) => [kind, label]));
      // A large account has many tags, so they are fetched only when something has moved.
      const counts = JSON.stringify([series, site.revision, site.audience]);
      if (counts === counted) return;
      await load();
      counted = counts;
    },
  };
}
