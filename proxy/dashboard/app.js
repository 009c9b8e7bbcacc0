// Chooses the screen from the address, and keeps it supplied with the status.

import { addedView, addView } from "./adding.js";
import { call, SignedOut, signIn } from "./api.js";
import { decoysView } from "./decoys.js";
import { fill, h, link, notice, outward, region } from "./dom.js";
import { hiddenView } from "./hidden.js";
import { overviewView } from "./overview.js";
import { protectionView } from "./protection.js";
import { settingsView } from "./settings.js";
import { setupView, signInView } from "./setup.js";
import { MODES } from "./words.js";

const TABS = {
  overview: ["Overview", overviewView],
  protection: ["Protection", protectionView],
  hidden: ["Hidden", hiddenView],
  decoys: ["Decoys", decoysView],
  settings: ["Settings", settingsView],
};
const SCREENS = { add: addView, added: addedView, setup: setupView };
const POLL_MILLISECONDS = { idle: 4000, busy: 1200 };

const main = document.getElementById("main");
const problems = region((texts) => texts.map((text) => notice(text)), document.getElementById("problems"));
const navLink = (label, address, current, ...more) =>
  h("a", { id: `to-${Object.values(address).join("-")}`, href: link(address), "aria-current": current && "page" }, label, more);

const sitesNav = region(
  (sites, place) =>
    sites && [
      sites.map(([site, warns]) =>
        navLink(site, { site }, site === place.site, warns && h("i", { class: "dot", role: "img", "aria-label": "has a warning" })),
      ),
      navLink("Add a site", { view: "add" }, place.view === "add"),
      navLink("Browser set-up", { view: "setup" }, place.view === "setup"),
    ],
  document.getElementById("sites"),
);

let choices, screen, shown;
let [turn, pace] = [0, "idle"];

function siteScreen(context) {
  const { name, view } = context;
  const body = TABS[view][1](context);
  const heading = region((site) => {
    const waiting = (tab) => site.waiting[tab] > 0 && h("span", { class: "count" }, site.waiting[tab]);
    return h(
      "div",
      { class: "site-head" },
      h("div", {}, h("h1", {}, name), h("span", { class: `pill ${site.mode}` }, MODES[site.mode][0])),
      h("p", { class: "quiet" }, `${site.label} at `, outward(site.url)),
      h(
        "nav",
        { class: "tabs", "aria-label": "Views" },
        Object.entries(TABS).map(([each, [label]]) => navLink(label, { site: name, view: each }, each === view, waiting(each))),
      ),
    );
  });
  return {
    element: [heading, body.element],
    update(status) {
      const { mode, label, url, decoys, hiding } = status.sites[name];
      heading.show({ mode, label, url, waiting: { decoys: decoys.suggested, hidden: hiding.caught } });
      return body.update(status.sites[name], status);
    },
  };
}

// A newcomer is waiting for the first thing to read.
const isBusy = ({ connected, synced_at, paused, findings }) => !paused && ((connected && !synced_at) || (findings.unscanned && !findings.count));

function placeIn(status) {
  const address = new URLSearchParams(location.hash.slice(1));
  const [names, view] = [Object.keys(status.sites), address.get("view")];
  if (view === "setup") return { view };
  if (view === "add" || !names.length) return { view: "add" };
  const site = names.find((name) => name === address.get("site")) ?? names[0];
  return { site, view: Object.hasOwn(TABS, view) || view === "added" ? view : "overview" };
}

function enter(place, make) {
  if (JSON.stringify(place) === shown) return;
  shown = JSON.stringify(place);
  screen = make();
  fill(main, screen.element);
  document.title = place.site ? `${place.site} · Tagveil` : "Tagveil";
}

async function refresh() {
  const mine = ++turn;
  try {
    choices ??= await call("GET", "/choices");
    const status = await call("GET", "/status");
    if (mine !== turn) return;
    localStorage.setItem("command", status.command);
    const [place, focused] = [placeIn(status), document.activeElement.id];
    enter(place, () => (SCREENS[place.view] ?? siteScreen)({ name: place.site, view: place.view, choices, refresh }));
    main.classList.remove("stale");
    pace = place.site && isBusy(status.sites[place.site]) ? "busy" : "idle";
    sitesNav.show(Object.entries(status.sites).map(([name, site]) => [name, site.verdict?.level === "warning"]), place);
    const updated = screen.update(status);
    if (document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
    await updated;
    problems.show(status.problems);
  } catch (error) {
    if (mine !== turn) return;
    const signedOut = error instanceof SignedOut;
    problems.show(signedOut ? [] : [error.message]);
    main.classList.toggle("stale", !signedOut);
    if (!signedOut) return;
    sitesNav.show(null);
    enter({ view: "sign-in" }, () => signInView({ refresh }));
  }
}

async function arrive() {
  const address = new URLSearchParams(location.hash.slice(1));
  const code = address.get("code");
  if (code) {
    address.delete("code");
    history.replaceState(null, "", link(address));
    await signIn(code).catch(() => {}); // an earlier key may still be good; if not, the next screen explains
  }
  await refresh();
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MILLISECONDS[pace]);
}

addEventListener("hashchange", arrive);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
await arrive();
setTimeout(poll, POLL_MILLISECONDS.busy);
