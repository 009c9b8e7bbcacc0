// The badge and the notifications.

import { isFirefox, siteAt, web } from "./tagveil.js";

const RED = "#b3372b";
const GREEN = "#14705f";
const GREY = "#5d6672";

// Why a switched-on site is not being watched, if it is not.
export function trouble(view, name) {
  const { link, bypass, routes, routing } = view;
  const origins = routes.bases[name].map((base) => new URL(base).origin);
  if (!origins.some((origin) => routes.origins.includes(origin))) return null;
  if (bypass) return "You are carrying on without Tagveil. What you save is not watched until it is back.";
  if (link === "down") return "Tagveil is not running, so this site cannot load. Start it with “tagveil run”.";
  if (!origins.some((origin) => routing.missed.includes(origin))) return null;
  const reasons = {
    other: "This browser already uses a proxy, and the extension will not replace it.",
    unknown: "The extension cannot tell yet whether this browser has a proxy. Are you offline?",
  };
  const reason = reasons[routing.own] ?? "This browser does not let the extension route a site on this computer.";
  return `This site is not being watched. ${reason} Run “tagveil browser” for a window that works.`;
}

function badge(view, url) {
  if (view.link === "unpaired") return ["?", GREY, "Not paired yet. Click to pair."];
  const name = siteAt(url, view.routes);
  if (name === null) return ["", GREY, "This page is not one of your sites."];
  const problem = trouble(view, name) ?? (view.link === "failing" ? view.error : null);
  if (problem) return ["!", RED, problem];
  const site = view.status?.sites[name];
  if (!site || site.mode === "off") return ["off", GREY, `${name} is switched off.`];
  if (!site.own) return ["", GREY, `${name} is read only to learn what the crowd tags.`];
  if (site.collecting) return ["…", GREY, `Still collecting: ${site.tags_needed} more tags are needed.`];
  const bits = site.apparent_risk_bits;
  const words = site.warning ?? `Your risk on ${name} is ${bits.toFixed(2)} bits, within your threshold.`;
  // Firefox clips a fourth character.
  return [bits.toFixed(1), site.warning ? RED : GREEN, words];
}

export async function paint(view, tab) {
  const [text, color, title] = badge(view, tab.url);
  const tabId = tab.id;
  // These fail if the tab has just closed.
  await Promise.allSettled([
    web.action.setBadgeText({ tabId, text }),
    web.action.setBadgeBackgroundColor({ tabId, color }),
    web.action.setBadgeTextColor({ tabId, color: "#fff" }),
    web.action.setTitle({ tabId, title: `Tagveil: ${title}` }),
  ]);
}

function notify(id, title, message, more = {}) {
  const iconUrl = web.runtime.getURL("icon-128.png");
  return web.notifications.create(id, { type: "basic", iconUrl, title, message, ...more });
}

// Once for each crossing of the threshold, and once for each time that Tagveil is found down.
export async function announce(view, tabs) {
  const { warned = [], toldDown = false } = await web.storage.local.get(["warned", "toldDown"]);
  if (view.link === "down") {
    const names = tabs.filter((tab) => tab.active).map((tab) => siteAt(tab.url, view.routes));
    const problem = names.map((name) => name && trouble(view, name)).find(Boolean);
    if (problem && !toldDown && !view.bypass) {
      await web.storage.local.set({ toldDown: true });
      const more = isFirefox ? {} : { buttons: [{ title: "Carry on without Tagveil" }] };
      await notify("down", "Tagveil is not running", `${problem} Or carry on without it, from the toolbar button.`, more);
    }
  } else if (view.status) {
    const over = Object.entries(view.status.sites).filter(([, site]) => site.warning && site.mode !== "off");
    await web.storage.local.set({ warned: over.map(([name]) => name), toldDown: false });
    if (toldDown) await web.notifications.clear("down");
    for (const [name, site] of over) {
      if (!warned.includes(name)) await notify(`risk:${name}`, "Your tags stand out", site.warning);
    }
  }
}
