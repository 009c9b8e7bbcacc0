import { trouble } from "./signs.js";
import { call, pair, siteAt, web } from "./tagveil.js";

const MEANINGS = {
  off: "Tagveil does not read this site.",
  watch: "Measures and warns. Posts nothing.",
  suggest: "Proposes decoy bookmarks, and posts those that you accept.",
  forge: "Posts decoy bookmarks to your account by itself.",
};

const $ = (id) => document.getElementById(id);
const form = $("settings");
const makesDecoys = (mode) => mode === "suggest" || mode === "forge";
let view, name, curves, choices;

const current = () => view.status?.sites[name];
const sliderAt = (site) => Math.min(99, Math.round(site.rate * 100));
const sitePath = (rest = "") => `/sites/${encodeURIComponent(name)}${rest}`;

function say(id, text) {
  $(id).textContent = text?.replace(/`(.*?)`/g, "“$1”") ?? "";
  $(id).hidden = !text;
}

function verdict(site) {
  if (site.mode === "off") return ["Switched off", "", null];
  if (!site.own) return ["Part of the crowd", "", `${site.population_posts_seen} posts seen.`];
  if (site.collecting) {
    const start = site.uses_login && !site.connected ? " Log in to the site to start." : "";
    return ["Still collecting", "", `Tags still needed for a fair figure: ${site.tags_needed}.${start}`];
  }
  const rank = `More unusual than ${Math.min(99, Math.round(site.more_unusual_than * 100))}% of reference users`;
  const risk = `Your risk is ${site.apparent_risk_bits.toFixed(2)} bits, and Tagveil warns above ${view.status.threshold_bits}.`;
  if (!site.warning) return ["Within your threshold", "good", `${rank}. ${risk}`];
  const topics = new Intl.ListFormat("en-GB").format(site.leading_categories);
  return ["Your tags stand out", "bad", `${rank}, mostly because of ${topics}. ${risk}`];
}

function changes() {
  const mode = form.elements.mode.value;
  if (!makesDecoys(mode)) return { mode };
  // The slider rounds, so a rate that was not touched is not sent.
  const moved = Number($("rate").value) !== sliderAt(current());
  return { mode, audience: $("audience").value, rate: moved ? $("rate").value / 100 : current().rate };
}

function effect(strategy, percent) {
  if (!choices) return null;
  const risk = curves ? `At best, your risk becomes ${curves.risk_bits[strategy][percent].toFixed(2)} bits. ` : "";
  const loss = choices.recommendation_loss[strategy][percent];
  return `${risk}Recommendations based on your tags may get about ${Math.round(loss * 100)}% worse.`;
}

async function loadCurves() {
  curves = null;
  if (!current()) return;
  const asked = [name, $("audience").value];
  const answer = await call("POST", sitePath("/curves"), { mode: "watch", audience: asked[1] || null });
  choices ??= await call("GET", "/choices");
  if (asked[0] !== name || asked[1] !== $("audience").value) return;
  curves = answer;
  showDraft();
}

function showDraft() {
  const draft = changes();
  const site = current();
  $("decoys").hidden = $("decoys").disabled = !makesDecoys(draft.mode);
  $("percent").value = `${$("rate").value}%`;
  say("effect", effect(site.strategy, Number($("rate").value)));
  $("review").hidden = !makesDecoys(draft.mode) || Object.keys(draft).every((key) => draft[key] === site[key]);
  say("meaning", [MEANINGS[draft.mode], site.refusal].filter(Boolean).join(" "));
}

function show() {
  const names = Object.keys(view.routes?.bases ?? {});
  if (!names.includes(name)) name = names[0];
  const site = current();
  $("site").replaceChildren(...names.map((each) => new Option(each, each, false, each === name)));
  $("site").hidden = !names.length;
  $("loading").hidden = $("consent").hidden = true;
  $("pairing").hidden = view.link !== "unpaired";
  $("empty").hidden = view.link !== "up" || names.length > 0;
  $("bypass").hidden = view.link !== "down" || view.bypass;
  $("dashboard").hidden = view.link !== "up";
  $("standing").hidden = form.hidden = !site;
  say("trouble", (name && trouble(view, name)) ?? view.error ?? site?.problems[0] ?? site?.paused);
  if (!site) return;
  const [heading, tone, detail] = verdict(site);
  say("verdict", heading);
  say("detail", detail);
  say("where", `What Tagveil does on ${name}`);
  $("verdict").className = tone;
  form.elements.mode.value = site.mode;
  for (const radio of form.elements.mode) radio.disabled = makesDecoys(radio.value) && Boolean(site.refusal || !site.own);
  $("audience").value = site.audience_chosen ? site.audience : "";
  $("rate").value = sliderAt(site);
  showDraft();
}

async function load(message = "refresh") {
  view = await web.runtime.sendMessage(message);
  const [tab] = await web.tabs.query({ active: true, currentWindow: true });
  name ??= siteAt(tab?.url, view.routes);
  show();
  await loadCurves();
}

async function save() {
  await call("PATCH", sitePath(), changes());
  await load();
}

function on(id, type, action) {
  $(id).addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    say("error", null);
    try {
      await action(event);
    } catch (error) {
      say("error", error.message);
    }
  });
}

on("pairing", "submit", async () => {
  await pair($("code").value);
  await load();
});
on("site", "change", () => {
  [name, curves] = [$("site").value, null];
  show();
  return loadCurves();
});
on("audience", "change", loadCurves);
on("settings", "input", showDraft);
// Stopping needs no second thought. Anything that posts goes by way of the notices.
on("settings", "change", () => makesDecoys(changes().mode) || save());
on("settings", "submit", async () => {
  const { notices } = await call("POST", sitePath("/preview"), changes());
  $("notices").replaceChildren(...notices.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  $("standing").hidden = form.hidden = $("dashboard").hidden = true;
  $("consent").hidden = false;
  $("consent").querySelector("h2").focus();
});
on("agree", "click", save);
on("cancel", "click", () => load());
on("bypass", "click", () => load("bypass"));
on("dashboard", "click", async () => {
  const [{ code }, { pairing }] = await Promise.all([call("POST", "/codes"), web.storage.local.get("pairing")]);
  const address = new URLSearchParams({ code, ...(name && { site: name }) });
  await web.tabs.create({ url: `http://127.0.0.1:${pairing.port}/#${address}` });
});
load().catch((error) => say("error", error.message));
