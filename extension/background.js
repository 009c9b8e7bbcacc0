// Keeps the routing and the badges in step with Tagveil. The browser stops this script whenever it is idle.

import { failedTabs, forgetFailure, noteFailure } from "./loads.js";
import { route } from "./routing.js";
import { announce, authorityFor, paint, trouble } from "./signs.js";
import { call, leftBeside, pair, Refusal, Silence, siteAt, typed, web } from "./tagveil.js";

// `tagveil browser` leaves a fresh code beside the extension each time it starts.
async function pairFromFile() {
  const { code } = await leftBeside();
  const { triedCode } = await web.storage.local.get("triedCode");
  if (!code || code === triedCode) return false;
  await web.storage.local.set({ triedCode: code });
  return pair(code).then(
    () => true,
    () => false, // the popup then asks for a code
  );
}

const PROMPT_SECONDS = 3; // the routes take Tagveil no work
const STATUS_SECONDS = 10;
let silence = { until: 0 };

const askRoutes = () => call("GET", "/routes", undefined, PROMPT_SECONDS);

async function contact() {
  const { pairing } = await web.storage.local.get("pairing");
  if (!pairing) return { link: "unpaired" };
  // Updates that queued behind a time-out would each wait as long again.
  if (Date.now() < silence.until && silence.key === pairing.key) return silence.found;
  let responsive = false;
  try {
    await web.storage.local.set({ routes: await askRoutes(), bypass: false });
    const status = await call("GET", "/status", undefined, STATUS_SECONDS).catch(async (error) => {
      // Only the status may be slow, or Tagveil may have hung since it gave the routes.
      if (error instanceof Silence) responsive = Boolean(await askRoutes());
      throw error;
    });
    await web.storage.local.set({ command: status.command });
    return { link: "up", status };
  } catch (error) {
    if (error.status === 401) {
      await web.storage.local.remove(["pairing", "routes", "bypass"]);
      return { link: "unpaired" };
    }
    const hung = error instanceof Silence;
    const found = { link: error instanceof Refusal || responsive ? "failing" : "down", hung, error: error.message };
    if (hung) silence = { until: Date.now() + 1000, key: pairing.key, found };
    return found;
  }
}

async function update(periodic) {
  let found = await contact();
  if (found.link !== "up" && (await pairFromFile())) found = await contact();
  const { routes = null, bypass = false, accepted = [], triedCode } = await web.storage.local.get(null);
  const tabs = await web.tabs.query({});
  // Looking beneath our own setting drops it for an instant, so not while a site is in use.
  const inUse = tabs.some((tab) => (tab.active || tab.status === "loading") && siteAt(tab.url, routes));
  const routing = await route(routes, { bypass, recheck: periodic && !inUse });
  const failed = await failedTabs(tabs);
  const view = {
    ...found,
    routes,
    bypass,
    routing,
    failed,
    accepted,
    ownProfile: Boolean(triedCode),
    command: await typed(""),
  };
  await web.storage.session.set({ view });
  await Promise.all(tabs.map((tab) => paint(view, tab)));
  await announce(view, tabs);
  return view;
}

let latest = Promise.resolve();
let waiting = null;

// One update at a time. Calls made during one share the next.
function refresh(periodic = false) {
  const run = () => {
    waiting = null;
    return update(periodic);
  };
  return (waiting ??= latest = latest.then(run, run));
}

async function goRound() {
  await web.storage.local.set({ bypass: true });
  const view = await refresh();
  // Only error pages: any other tab may hold a half-written bookmark.
  await Promise.allSettled(view.failed.map((tab) => web.tabs.reload(tab.id)));
  return view;
}

async function follow(tab) {
  const [{ view }, { pairing }] = await Promise.all([
    web.storage.session.get("view"),
    web.storage.local.get("pairing"),
  ]);
  if (!view) return;
  await paint(view, tab);
  const isDashboard = tab.url?.startsWith(`http://127.0.0.1:${pairing?.port}/`);
  if (tab.status === "complete" && (isDashboard || siteAt(tab.url, view.routes))) await refresh();
}

// A hung Tagveil shows only as a page that never arrives.
async function watchLoad({ tabId, frameId, url }) {
  if (frameId !== 0 || !siteAt(url, (await web.storage.local.get("routes")).routes)) return;
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const tab = await web.tabs.get(tabId).catch(() => null); // it may have closed
  if (tab?.status === "loading") await refresh();
}

// A page that came through Tagveil over HTTPS shows that this browser trusts the site's authority.
async function arrived({ tabId, frameId, url }) {
  if (frameId !== 0 || /^about:(net|cert)error/.test(url)) return; // Firefox's error pages
  await forgetFailure(tabId);
  const { view } = await web.storage.session.get("view");
  const name = view?.link === "up" && siteAt(url, view.routes);
  const authority = name && view.routes.origins.includes(new URL(url).origin) && authorityFor(view, url);
  if (!authority || view.accepted.includes(authority.name) || trouble({ ...view, failed: [] }, name)) return;
  await web.storage.local.set({ accepted: [...view.accepted, authority.name] });
}

web.webNavigation.onBeforeNavigate.addListener(watchLoad);
web.webNavigation.onDOMContentLoaded.addListener(arrived);
web.webNavigation.onErrorOccurred.addListener(async (load) => (await noteFailure(load)) && refresh());
web.tabs.onUpdated.addListener((_, change, tab) => void ((change.status || change.url) && follow(tab)));
web.tabs.onActivated.addListener(() => void refresh());
web.alarms.onAlarm.addListener(() => void refresh(true));
web.notifications.onButtonClicked?.addListener(goRound);
web.runtime.onMessage.addListener((message, _, reply) => {
  (message === "bypass" ? goRound() : refresh()).then(reply);
  return true; // the reply comes later
});

function start() {
  web.alarms.create("refresh", { periodInMinutes: 0.5 });
  refresh();
}
web.runtime.onStartup.addListener(start);
web.runtime.onInstalled.addListener(start);
// Neither event fires when the extension is switched back on. Session storage is empty then too.
web.storage.session.get("view").then(({ view }) => view || start());
