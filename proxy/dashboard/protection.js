// The mode, the audience, and the settings of hiding and decoys. Nothing here takes effect until it is applied.

import { call, sitePath } from "./api.js";
import { facts, hostOf, row } from "./bookmarks.js";
import { legend, riskChart } from "./charts.js";
import { comparisonCard } from "./comparison.js";
import { action, card, choice, confirm, field, h, latestOnly, link, notice, options, quiet, region, toast } from "./dom.js";
import { bits, costAt, makesDecoys, MODES, percent } from "./words.js";

const AUDIENCES = {
  public: ["Visitors", "Only public bookmarks count. Every decoy is public."],
  operator: ["Whoever runs the site", "Private bookmarks count too, so hiding does not help. Decoys are public as often as yours are."],
};
const STRATEGIES = {
  optimised: ["Optimised", "Fills the topics you lack. Never raises the risk."],
  tmn: ["News topics", "Follows the mix of topics in the news."],
  uniform: ["Uniform", "Every topic equally."],
};
const TOO_FEW_TAGS = "The preview appears once Tagveil has seen enough of your tags.";

const group = (name, title, choices) => h("fieldset", { class: `choices ${name}` }, h("legend", {}, title), choices);

const chips = (name, title, entries) =>
  h("fieldset", { class: "chips" }, h("legend", {}, title), entries.map(([value, label]) => h("label", { class: "chip" }, h("input", { type: "checkbox", name, value }), label)));

const samplesOf = ({ samples, samples_note: note }) =>
  samples.length > 0 && [
    h("h3", {}, "Decoys would look like these"),
    note && quiet(note),
    h("ul", { class: "log" }, samples.map((sample) => row(sample, [sample.notes && h("q", { dir: "auto" }, sample.notes), facts(hostOf(sample))]))),
  ];

function savedSettings(site) {
  const { mode, rate, strategy, daily_cap } = site;
  const audience = site.audience_chosen ? site.audience : null;
  return { mode, audience, rate, strategy, exclude: site.exclude.toSorted(), population: site.population_name, daily_cap, keep_private: site.keep_private.toSorted() };
}

function outcome(risks, loss, place) {
  const raises = risks && risks[place] > risks[0] + 1e-9;
  return [
    risks && h("span", { class: raises ? "bad" : null }, h("b", {}, bits(risks[place])), raises ? " of risk: higher than with no decoys" : " of risk"),
    h("span", {}, "Recommendations about ", h("b", {}, percent(loss)), " worse"),
  ];
}

function curveChart(curves, { strategy }, place, threshold) {
  const line = (each) => ({
    kind: `${each} ${each === strategy ? "chosen" : "other"}`,
    points: curves.rates.map((rate, index) => [rate, curves.risk_bits[each][index]]),
  });
  const risks = curves.risk_bits[strategy];
  return {
    lines: Object.keys(STRATEGIES).toReversed().map(line),
    span: [0, 1],
    axis: "Decoy rate",
    ticks: [0, 0.25, 0.5, 0.75, 1].map((rate) => [rate, percent(rate)]),
    threshold,
    marker: { at: curves.rates[place], bits: risks[place], kind: strategy },
    description: `Risk against the decoy rate: ${bits(risks[0])} with none, and ${bits(risks[place])} at ${place}%`,
  };
}

function thresholdCard(usual, refresh) {
  const input = h("input", { type: "number", min: 0, step: "any", required: true });
  const save = action(async () => {
    await call("PATCH", "/risk", { threshold_bits: input.valueAsNumber });
    toast("The threshold is saved.");
    await refresh();
  });
  const hint = `For all your sites. At the usual ${usual.bits}, ${percent(usual.share_warned)} of reference users would be warned.`;
  const element = card("Warnings", h("form", { class: "inline", onsubmit: save }, field("Warn me above (bits)", input), h("button", {}, "Save")), quiet(hint));
  return { element, show: (threshold) => (input.defaultValue = threshold) };
}

export function protectionView(context) {
  const { name, choices, refresh } = context;
  let site, saved, threshold, curves, curvesFor;
  const [chart, warnings] = [riskChart(), thresholdCard(choices.default_threshold, refresh)];
  const rate = h("input", { id: "rate", type: "range", name: "rate", min: 0, max: 99 });
  const rateLabel = h("label", { for: "rate" });
  const outcomes = Object.fromEntries(Object.keys(STRATEGIES).map((each) => [each, region(outcome)]));
  const preview = h("div", { class: "region" }, legend([...Object.entries(STRATEGIES).map(([kind, [label]]) => [kind, label]), ["safe", "Within your threshold"]]), chart);
  const remark = region((text, tone) => text && notice(text, tone));
  const refusal = region((text) => text && notice(text, "mild"));
  const bar = h("div", { class: "apply" }, h("span", {}, "Not applied yet."), h("button", { type: "button", onclick: () => load(saved) }, "Discard"), h("button", { class: "primary" }, "Apply…"));
  const decoys = card(
    "Decoys",
    quiet("A decoy is a real, harmless page that Tagveil bookmarks in your account, with tags that make your mix of topics more like the crowd's."),
    h("div", { class: "rate" }, rateLabel, rate),
    preview,
    remark,
    group("strategy", "How to choose their topics", Object.entries(STRATEGIES).map(([each, words]) => choice("strategy", each, words, outcomes[each]))),
    quiet("The risk shown is the best that this rate can reach. The cost to recommendations is an average over users of the Delicious bookmarking site, and matters only where a site recommends pages from your tags."),
    chips("exclude", "Never post decoys about", choices.categories.map((each) => [each, each])),
    h(
      "div",
      { class: "inline" },
      field("Most decoys in a day", h("input", { type: "number", name: "daily_cap", min: 0, required: true })),
      field("The crowd to compare with", h("select", { name: "population" }, options(choices.populations.map((each) => [each, each])))),
    ),
  );
  const comparison = comparisonCard(context);
  const catching = card(
    "Keep new bookmarks private",
    quiet("A save through Tagveil is made private before it reaches the site. Any other is public until the next check. You are told, and can publish it with one click."),
    chips("keep_private", "When they point to", Object.entries(choices.topics)),
  );
  const form = h(
    "form",
    { class: "stack", oninput: edited, onsubmit: action(apply) },
    card(
      null,
      group("mode", "What Tagveil does on this site", Object.entries(MODES).map((entry) => choice("mode", ...entry))),
      refusal,
      group("audience", "Who do you want to hide from?", Object.entries(AUDIENCES).map((entry) => choice("audience", ...entry))),
    ),
    comparison.element,
    catching,
    decoys,
    bar,
  );
  const controls = form.elements;

  function draft() {
    return {
      mode: controls.mode.value,
      audience: controls.audience.value || null,
      // The slider rounds, so a rate that was not touched is left as it is.
      rate: rate.valueAsNumber === Math.min(99, Math.round(saved.rate * 100)) ? saved.rate : rate.valueAsNumber / 100,
      strategy: controls.strategy.value,
      exclude: new FormData(form).getAll("exclude").toSorted(),
      keep_private: new FormData(form).getAll("keep_private").toSorted(),
      population: controls.population.value,
      daily_cap: controls.daily_cap.valueAsNumber,
    };
  }

  const changes = () => Object.fromEntries(Object.entries(draft()).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(saved[key])));

  function load(settings) {
    for (const key of ["mode", "strategy", "population", "daily_cap"]) controls[key].value = settings[key];
    for (const radio of controls.audience) radio.checked = radio.value === settings.audience;
    for (const box of [...controls.exclude, ...controls.keep_private]) box.checked = settings[box.name].includes(box.value);
    rate.value = Math.round(settings.rate * 100);
    return edited();
  }

  const fetchCurves = latestOnly(
    (values) => call("POST", sitePath(name, "/curves"), values).catch((error) => error),
    (answer) => (curves = answer),
  );

  async function edited() {
    draw();
    const { audience, exclude, population, strategy, rate: share } = draft();
    const values = { audience, exclude, population, mode: "watch" };
    if (!comparison.element.hidden) comparison.update(site, { ...values, strategy, rate: share }, threshold);
    const wanted = JSON.stringify([values, site.profile, site.population, site.collecting]);
    if (wanted === curvesFor && !(curves instanceof Error)) return;
    curvesFor = wanted;
    await fetchCurves(values);
    draw();
  }

  function draw() {
    const [settings, place] = [draft(), rate.valueAsNumber];
    const known = curves instanceof Error ? null : curves;
    bar.hidden = !Object.keys(changes()).length;
    preview.hidden = !known;
    rateLabel.replaceChildren(h("b", {}, `Decoy rate: ${place}%`), ` of all tags, or ${Math.round((100 * place) / (100 - place))} decoy tags for every 100 of yours`);
    for (const radio of controls.audience) radio.required = makesDecoys(settings.mode);
    for (const [each, element] of Object.entries(outcomes)) element.show(known?.risk_bits[each], choices.recommendation_loss[each][place], place);
    const risks = known?.risk_bits[settings.strategy];
    const effect = risks && `At best, takes your risk from ${risks[0].toFixed(2)} to ${bits(risks[place])}. `;
    rateLabel.append(h("small", {}, effect, costAt(choices, settings.strategy, place)));
    if (!known) return remark.show(curves === undefined ? null : (curves?.message ?? TOO_FEW_TAGS), curves ? "bad" : "mild");
    chart.show(curveChart(known, settings, place, threshold));
    const cure = risks.findIndex((risk) => risk <= threshold);
    const words = cure < 0 ? "No rate reaches your threshold with these choices." : `Reaching your threshold takes a rate of at least ${cure}%. ${costAt(choices, settings.strategy, cure)}`;
    remark.show(cure === 0 ? "You are within your threshold with no decoys at all." : words, "mild");
  }

  async function apply() {
    const [values, { mode }] = [changes(), draft()];
    if (makesDecoys(mode) && Object.keys(values).some((key) => key !== "keep_private")) {
      const told = await call("POST", sitePath(name, "/preview"), values);
      const yes = mode === saved.mode ? "Agree and apply" : mode === "forge" ? "Agree and start posting" : "Agree and see suggestions";
      if (!(await confirm("Before you agree", told.notices, yes, "primary", samplesOf(told)))) return;
    }
    await call("PATCH", sitePath(name), values);
    const stay = !makesDecoys(mode) && site.decoys.posted ? " The decoys already posted stay until you purge them." : "";
    toast(`Applied.${stay}`);
    // A new address is also how the extension learns at once that the routes may have changed.
    if (values.mode) location.hash = link({ site: name, view: makesDecoys(mode) ? "decoys" : "overview" });
    else await refresh();
  }

  return {
    element: [form, warnings.element],
    update(latest, status) {
      const unapplied = saved ? changes() : {};
      [site, saved, threshold] = [latest, savedSettings(latest), status.threshold_bits];
      const reason = site.refusal ?? (site.own ? null : "This is not your own account, so it takes no decoys.");
      for (const radio of controls.mode) radio.disabled = Boolean(reason) && makesDecoys(radio.value);
      decoys.hidden = Boolean(reason);
      comparison.element.hidden = catching.hidden = Boolean(site.hiding.refusal);
      refusal.show(reason);
      warnings.show(threshold);
      // Setting a number field would move the caret of someone typing in it.
      return document.activeElement === controls.daily_cap ? edited() : load({ ...saved, ...unapplied });
    },
  };
}
