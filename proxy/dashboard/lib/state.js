// What Tagveil last said. Every screen is drawn from it, and `refresh` asks again.

import { call, SignedOut } from "./api.js";
import { makesDecoys } from "./words.js";

const POLL_MILLISECONDS = { idle: 4000, busy: 1000 };

export const state = {
  choices: null, // what never changes: kinds of site, categories, topics
  status: null,
  signedOut: false,
  failure: null,
};

export const topicLabels = (topics) => topics.map((topic) => state.choices.topics[topic] ?? "Any topic");

let redraw;
let asked = 0;
let shown = 0;

async function ask() {
  try {
    const [choices, status] = await Promise.all([state.choices ?? call("GET", "/choices"), call("GET", "/status")]);
    for (const [name, site] of Object.entries(status.sites)) site.name = name;
    localStorage.setItem("command", status.command);
    return { choices, status, signedOut: false, failure: null };
  } catch (error) {
    if (error instanceof SignedOut) return { status: null, signedOut: true, failure: null };
    return { failure: error.message };
  }
}

export async function refresh() {
  const turn = ++asked;
  const news = await ask();
  if (turn < shown) return;
  shown = turn;
  Object.assign(state, news);
  redraw();
}

// Somebody is probably watching a progress bar.
const isDrafting = (site) => makesDecoys(site.mode) && !site.outlook;
const isBusy = (site) =>
  !site.paused &&
  Boolean(isDrafting(site) || (site.connected && !site.synced_at) || site.findings.unscanned || site.hiding.progress);

async function poll() {
  if (!document.hidden) await refresh();
  const busy = state.status?.model.state === "downloading" || Object.values(state.status?.sites ?? {}).some(isBusy);
  setTimeout(poll, POLL_MILLISECONDS[busy ? "busy" : "idle"]);
}

export function follow(draw) {
  redraw = draw;
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  poll();
}
