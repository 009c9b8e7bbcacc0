// The badge and the notifications.

import { isFirefox, siteAt, web } from "./tagveil.js";

const RED = "#b3372b";

const GREY = "#5d6672";

const originsOf = (view, name) => view.routes.bases[name].map((base) => new URL(base).origin);
const isOn = (view, name) => originsOf(view, name).some((origin) => view.routes.origins.includes(origin));
const plain = (text) => text.replace(/`(.*?)`/g, "“$1”");

export function authorityFor(view, url) {
  const { protocol, hostname } = new URL(url);
  const host = hostname.replace(/^\[|\]$/g, "");
  return protocol === "https:" ? view.routes.authorities?.find(({ hosts }) => hosts.includes(host)) : undefined;
}

function howToTrust(view, { file }) {
  if (view.ownProfile) return "Close this browser. It opens again by itself, ready for the site.";
  const where = isFirefox
    ? "Settings, “Certificates”, under “Authorities”"
    : "chrome://certificate-manager, under “Installed by you”";
  return `Import \`${file}\` as a trusted certificate in ${where}.`;
}

// Why a switched-on site is not being watched, if it is not.
export function trouble(view, name) {
  const { link, bypass, routing, command } = view;
  if (!isOn(view, name)) return null;
  if (bypass) return "You are carrying on without Tagveil. What you save is not watched until it is back.";
  if (link === "down" && view.hung)
    return `Tagveil is not answering, so this site cannot load. Stop it, then run \`${command} run\`.`;
  if (link === "down") return `Tagveil is not running, so this site cannot load. Start it with \`${command} run\`.`;
  if (originsOf(view, name).some((origin) => routing.missed.includes(origin))) {
    const reasons = {
      other: "This browser already uses a proxy, and the extension will not replace it.",
      unknown: "The extension cannot tell yet whether this browser has a proxy. Are you offline?",
    };
    const reason = reasons[routing.own] ?? "This browser does not let the extension route a site on this computer.";
    return `This site is not being watched. ${reason} Run \`${command} browser\` for a window that works.`;
  }
  const refused = view.failed.find(({ url, cause }) => cause === "certificate" && siteAt(url, view.routes) === name);
  const authority = refused && authorityFor(view, refused.url);
  return authority
    ? `This browser does not trust Tagveil's certificate for this site. ${howToTrust(view, authority)}`
    : null;
}

// What to do before the site's first page, until one has loaded.
export function stepToTake(view, name) {
  const authority = view.routes.bases[name].map((base) => authorityFor(view, base)).find(Boolean);
  if (!authority || view.ownProfile || !isOn(view, name) || view.accepted.includes(authority.name)) return null;
  return `This site loads only once this browser trusts Tagveil's certificate for it. ${howToTrust(view, authority)}`;
}

function badge(view, url) {
  if (view.link === "unpaired") return ["?", GREY, "Not paired yet. Click to pair."];
  const name = siteAt(url, view.routes);
  // A site that is read by its API token may never be open in this browser, so this shows on every page.
  const unchecked = Object.values(view.status?.sites ?? {}).find((site) => site.unchecked)?.unchecked.text;
  if (name === null) return unchecked ? ["!", RED, unchecked] : ["", GREY, "This page is not one of your sites."];
  const problem = trouble(view, name) ?? (view.link === "failing" ? view.error : unchecked);
  if (problem) return ["!", RED, problem];
  const site = view.status?.sites[name];
  const isOff = !site || site.mode === "off";
  const found = isOff || !site.own ? 0 : site.findings.count;
  if (found) return [`${Math.min(found, 99)}!`, RED, `${site.verdict.headline}.`];
  const fault = site?.problems[0] ?? view.status?.problems[0];
  if (fault) return ["!", RED, fault];
  if (isOff) return ["off", GREY, `${name} is switched off.`];
  if (site.hiding?.caught) return ["!", GREY, "A save was made private. Click to publish it or keep it so."];
  if (!site.own) return ["", GREY, `${name} is read only to learn what the crowd tags.`];
  const { code, level, headline, text } = site.verdict;
  if (code === "exposed") return ["!", RED, `${headline}.`];
  if (code === "closed") return ["", GREY, text];
  if (code === "not_read" || code === "unfinished" || site.collecting) return ["…", GREY, text];
  // Never green, since that would be an all-clear. Firefox clips a fourth character.
  return [site.apparent_risk_bits.toFixed(1), level === "warning" ? RED : GREY, text];
}

export async function paint(view, tab) {
  const [text, color, title] = badge(view, tab.pendingUrl ?? tab.url);
  const tabId = tab.id;
  // These fail if the tab has just closed.
  await Promise.allSettled([
    web.action.setBadgeText({ tabId, text }),
    web.action.setBadgeBackgroundColor({ tabId, color }),
    web.action.setBadgeTextColor({ tabId, color: "#fff" }),
    web.action.setTitle({ tabId, title: `Tagveil: ${plain(title)}` }),
  ]);
}

// Others may see the screen, so no message names a topic or a title.
async function notify(view, id, title, message, more = {}) {
  if (view.routes.notify === false) return;
  const iconUrl = web.runtime.getURL("icon-128.png");
  await web.notifications.create(id, { type: "basic", iconUrl, title, message: plain(message), ...more });
}

// Once for each crossing of the threshold, and once for each time that Tagveil is found down.
export async function announce(view, tabs) {
  const { warned = [], toldDown = false } = await web.storage.local.get(["warned", "toldDown"]);
  if (view.link === "down") {
    const names = tabs.filter((tab) => tab.active).map((tab) => siteAt(tab.pendingUrl ?? tab.url, view.routes));
    const problem = names.map((name) => name && trouble(view, name)).find(Boolean);
    if (problem && !toldDown && !view.bypass) {
      await web.storage.local.set({ toldDown: true });
      const more = isFirefox ? {} : { buttons: [{ title: "Carry on without Tagveil" }] };
      await notify(
        view,
        "down",
        "Tagveil has stopped",
        `${problem} Or carry on without it, from the toolbar button.`,
        more,
      );
    }
  } else if (view.status) {
    const { sites } = view.status;
    const over = Object.keys(sites).filter((name) => sites[name].warning && sites[name].mode !== "off");
    await web.storage.local.set({ warned: over, toldDown: false });
    if (toldDown) await web.notifications.clear("down");
    for (const name of over.filter((each) => !warned.includes(each))) {
      await notify(
        view,
        `risk:${name}`,
        "Your tags stand out",
        `Your risk on ${name} has passed your threshold. The toolbar button says why.`,
      );
    }
  }
}
