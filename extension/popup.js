import { stepToTake, trouble } from "./signs.js";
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
const titled = (mode) => mode[0].toUpperCase() + mode.slice(1);
let view, name, curves, choices;
let byArrowKey = false;

const current = () => view.status?.sites[name];
const sliderAt = (site) => Math.min(99, Math.round(site.rate * 100));
const sitePath = (rest = "") => `/sites/${encodeURIComponent(name)}${rest}`;

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

function say(id, text) {
  $(id).replaceChildren(...prose(text ?? ""));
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
  $("review").hidden = Object.keys(draft).every((key) => draft[key] === site[key]);
  $("review").textContent = makesDecoys(draft.mode) ? "Review…" : `Switch to ${titled(draft.mode)}`;
  form.classList.toggle("draft", draft.mode !== site.mode);
  const pending = draft.mode !== site.mode && `Not applied yet: it is still set to ${titled(site.mode)}.`;
  say("meaning", [MEANINGS[draft.mode], pending, site.refusal].filter(Boolean).join(" "));
}

function show() {
  const names = Object.keys(view.routes?.bases ?? {});
  if (!names.includes(name)) name = names[0];
  const site = current();
  $("site").replaceChildren(...names.map((each) => new Option(each, each, false, each === name)));
  $("site").hidden = !names.length;
  $("loading").hidden = $("consent").hidden = true;
  $("pairing").hidden = view.link !== "unpaired" && (view.link === "up" || $("pairing").hidden);
  $("repair").hidden = view.link === "up" || !$("pairing").hidden;
  $("pair-command").textContent = `${view.command} pair`;
  $("empty").hidden = view.link !== "up" || names.length > 0;
  $("bypass").hidden = view.link !== "down" || view.bypass;
  $("dashboard").hidden = view.link !== "up";
  $("standing").hidden = form.hidden = !site;
  say("trouble", (name && trouble(view, name)) ?? view.error);
  say("step", name && $("trouble").hidden ? stepToTake(view, name) : null);
  const problems = new Set([...(view.status?.problems ?? []), ...(site?.problems ?? []), site?.paused].filter(Boolean));
  $("problems").replaceChildren(...[...problems].map((text) => element("p", { className: "notice" }, ...prose(text))));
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

async function look(message = "refresh") {
  view = await web.runtime.sendMessage(message);
  const [tab] = await web.tabs.query({ active: true, currentWindow: true });
  name ??= siteAt(tab?.url, view.routes);
  show();
}

const load = (message) => look(message).then(loadCurves);

// Whatever happens, the switch ends up showing the mode that is in force.
async function save() {
  const [wanted, before] = [changes(), current().mode];
  let failure = null;
  await call("PATCH", sitePath(), wanted).catch((error) => (failure = error.message));
  await look();
  const site = current();
  if (!failure && site?.mode === wanted.mode) return loadCurves();
  const state = site ? `is set to ${titled(site.mode)}. ${failure ?? ""}` : `was last set to ${titled(before)}.`;
  throw new Error(`The change was not confirmed: ${name} ${state}`);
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
on("repair", "click", () => {
  [$("pairing").hidden, $("repair").hidden] = [false, true];
  $("code").focus();
});
on("site", "change", () => {
  [name, curves] = [$("site").value, null];
  show();
  return loadCurves();
});
on("audience", "change", loadCurves);
on("settings", "input", showDraft);
// Stopping needs no second thought, unless an arrow key only passed over it. Anything that posts needs the notices.
form.addEventListener("keydown", ({ key }) => (byArrowKey = key.startsWith("Arrow")));
form.addEventListener("pointerdown", () => (byArrowKey = false));
on("settings", "change", () => byArrowKey || makesDecoys(changes().mode) || save());
on("settings", "submit", async () => {
  if (!makesDecoys(changes().mode)) return save();
  const { notices } = await call("POST", sitePath("/preview"), changes());
  $("notices").replaceChildren(...notices.map((text) => element("li", {}, ...prose(text))));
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
