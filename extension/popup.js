import { $, element, guarded, on, prose, say } from "./dom.js";
import { stepToTake, trouble } from "./signs.js";
import { nextStep, showCaught, showProblems, showStanding } from "./standing.js";
import { call, pair, siteAt, web } from "./tagveil.js";

const MEANINGS = {
  off: "Tagveil does not read this site.",
  watch: "Measures and warns. Posts nothing.",
  suggest: "Proposes decoy bookmarks, and posts those that you accept.",
  forge: "Posts decoy bookmarks to your account by itself.",
};

const SITE_SECONDS = 180; // a write to the site may have to wait for its turn

const form = $("settings");
const makesDecoys = (mode) => mode === "suggest" || mode === "forge";
const titled = (mode) => mode[0].toUpperCase() + mode.slice(1);
let view, name, curves, choices;
let byArrowKey = false;
let touches = 0; // of the form
let saving = Promise.resolve();

const current = () => view.status?.sites[name];
const sliderKey = (site) => (site.rate === "auto" ? "max_rate" : "rate");
const sliderAt = (site) => Math.min(99, Math.round(site[sliderKey(site)] * 100));
const sitePath = (rest = "") => `/sites/${encodeURIComponent(name)}${rest}`;

function changes() {
  const mode = form.elements.mode.value;
  if (!makesDecoys(mode)) return { mode };
  // The slider rounds, so a rate that was not touched is not sent.
  const moved = Number($("rate").value) !== sliderAt(current());
  const key = sliderKey(current());
  return { mode, audience: $("audience").value, [key]: moved ? $("rate").value / 100 : current()[key] };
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
  $("percent").value = `${site.rate === "auto" ? "just enough, up to " : ""}${$("rate").value}%`;
  say("effect", effect(site.strategy, Number($("rate").value)));
  $("review").hidden = Object.keys(draft).every((key) => draft[key] === site[key]);
  $("review").textContent = makesDecoys(draft.mode) ? "Continue…" : `Switch to ${titled(draft.mode)}`;
  form.classList.toggle("draft", draft.mode !== site.mode);
  const pending = draft.mode !== site.mode && `It is still set to ${titled(site.mode)}. Once you confirm:`;
  say("meaning", [pending, MEANINGS[draft.mode], site.refusal].filter(Boolean).join(" "));
}

function show(keepDraft = false) {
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
  $("standing").hidden = $("caught").hidden = form.hidden = !site;
  say("trouble", (name && trouble(view, name)) ?? view.error);
  say("step", name && $("trouble").hidden ? stepToTake(view, name) : null);
  showProblems(view.status, site);
  if (!site) return;
  showStanding(site);
  say("where", `What Tagveil does on ${name}`);
  if (keepDraft) return showDraft();
  form.elements.mode.value = site.mode;
  for (const radio of form.elements.mode)
    radio.disabled = makesDecoys(radio.value) && Boolean(site.refusal || !site.own);
  $("audience").value = site.audience_chosen ? site.audience : "";
  $("rate").value = sliderAt(site);
  showDraft();
}

// The form is left alone if the user has touched it after `since`.
async function look(message = "refresh", since = touches) {
  view = await web.runtime.sendMessage(message);
  const [tab] = await web.tabs.query({ active: true, currentWindow: true });
  name ??= siteAt(tab?.url, view.routes);
  show(touches !== since);
  await loadCaught();
}

const load = (message) => look(message).then(loadCurves);

// Whatever happens, the switch ends up showing the mode that is in force.
async function apply(wanted, since) {
  const before = current()?.mode ?? wanted.mode;
  let failure = null;
  await call("PATCH", sitePath(), wanted).catch((error) => (failure = error.message));
  await look("refresh", since);
  const site = current();
  if (!failure && site?.mode === wanted.mode) return loadCurves();
  const state = site ? `is set to ${titled(site.mode)}. ${failure ?? ""}` : `was last set to ${titled(before)}.`;
  throw new Error(`The change was not confirmed: ${name} ${state}`);
}

// One at a time and in the order of the clicks, so that the last click is the one that holds.
function save() {
  const [wanted, since] = [changes(), touches];
  const next = () => apply(wanted, since);
  saving = saving.then(next, next);
  return saving;
}

async function answer(path, body) {
  $("caught").inert = true;
  try {
    const { skipped = [], failed, message } = await call("POST", sitePath(`/hiding/${path}`), body, SITE_SECONDS);
    if (skipped.length) throw new Error(`It was not published. ${skipped[0].reason}`);
    if (failed) throw new Error(`It has not been published yet. ${message}`);
  } finally {
    await look().finally(() => ($("caught").inert = false));
  }
}

async function loadCaught() {
  const asked = name;
  const entries = current()?.hiding?.caught ? await call("GET", sitePath("/hiding/caught")) : [];
  if (asked !== name) return;
  showCaught(entries, {
    publish: ({ id }) => answer("publish", { id }),
    keep: ({ id }) => answer("keep", { ids: [id] }),
  });
}

async function openDashboard(more) {
  const [{ code }, { pairing }] = await Promise.all([call("POST", "/codes"), web.storage.local.get("pairing")]);
  const address = new URLSearchParams({ code, ...(name && { site: name }), ...more });
  await web.tabs.create({ url: `http://127.0.0.1:${pairing.port}/#${address}` });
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
  $("caught").replaceChildren();
  return Promise.all([loadCaught(), loadCurves()]);
});
on("audience", "change", loadCurves);
on("settings", "input", () => {
  touches++;
  showDraft();
});
// Stopping needs no second thought, unless an arrow key only passed over it. Anything that posts needs the notices.
form.addEventListener("keydown", ({ key }) => (byArrowKey = key.startsWith("Arrow")));
form.addEventListener("pointerdown", () => (byArrowKey = false));
on("settings", "change", () => byArrowKey || makesDecoys(changes().mode) || save());
on("settings", "submit", async () => {
  if (!makesDecoys(changes().mode)) return save();
  const { notices, needs_feeds } = await call("POST", sitePath("/preview"), changes(), SITE_SECONDS);
  // Reading the feeds takes longer than a popup stays open.
  if (needs_feeds) return openDashboard({ view: "protection" });
  $("notices").replaceChildren(...notices.map((text) => element("li", {}, ...prose(text))));
  $("standing").hidden = $("caught").hidden = form.hidden = $("dashboard").hidden = true;
  $("consent").hidden = false;
  $("consent").querySelector("h2").focus();
});
on("agree", "click", save);
on("cancel", "click", () => load());
on("bypass", "click", () => load("bypass"));
on("dashboard", "click", () => openDashboard());
on("look", "click", () => openDashboard({ advice: nextStep(current()).code }));
guarded(load)();
