// Keeps the routing and the badges in step with Tagveil. The browser stops this script whenever it is idle.

import { route } from "./routing.js";
import { announce, paint } from "./signs.js";
import { call, pair, Refusal, siteAt, web } from "./tagveil.js";

// `tagveil browser` leaves a fresh code beside the extension each time it starts.
async function pairFromFile() {
  const { code } = await (await fetch(web.runtime.getURL("pairing.json"), { cache: "no-store" })).json();
  const { triedCode } = await web.storage.local.get("triedCode");
  if (!code || code === triedCode) return false;
  await web.storage.local.set({ triedCode: code });
  return pair(code).then(
    () => true,
    () => false, // the popup then asks for a code
  );
}

async function contact() {
  const { pairing } = await web.storage.local.get("pairing");
  if (!pairing) return { link: "unpaired" };
  try {
    await web.storage.local.set({ routes: await call("GET", "/routes"), bypass: false });
    return { link: "up", status: await call("GET", "/status") };
  } catch (error) {
    if (error.status === 401) {
      await web.storage.local.remove(["pairing", "routes", "bypass"]);
      return { link: "unpaired" };
    }
    return { link: error instanceof Refusal ? "failing" : "down", error: error.message };
  }
}

async function update(periodic) {
  let found = await contact();
  if (found.link !== "up" && (await pairFromFile())) found = await contact();
  const { routes = null, bypass = false } = await web.storage.local.get(["routes", "bypass"]);
  const tabs = await web.tabs.query({});
  // Looking beneath our own setting drops it for an instant, so not while a site is in use.
  const inUse = tabs.some((tab) => (tab.active || tab.status === "loading") && siteAt(tab.url, routes));
  const routing = await route(routes, { bypass, recheck: periodic && !inUse });
  const view = { ...found, routes, bypass, routing };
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
  const tabs = await web.tabs.query({ active: true });
  await Promise.all(tabs.filter((tab) => siteAt(tab.url, view.routes)).map((tab) => web.tabs.reload(tab.id)));
  return view;
}

async function follow(tab) {
  const [{ view }, { pairing }] = await Promise.all([web.storage.session.get("view"), web.storage.local.get("pairing")]);
  if (!view) return;
  await paint(view, tab);
  const isDashboard = tab.url?.startsWith(`http://127.0.0.1:${pairing?.port}/`);
  if (tab.status === "complete" && (isDashboard || siteAt(tab.url, view.routes))) await refresh();
}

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
