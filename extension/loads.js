// Remembers which tabs show the browser's own error page for one of the user's sites, and why.

import { siteAt, web } from "./tagveil.js";

// Only errors that leave an error page. After a cancelled load, or one cut short, the tab may hold a form.
function causeOf(error) {
  const code = Number(/^Error code (\d+)$/.exec(error)?.[1]); // Firefox gives a number
  if (/ERR_CERT_/.test(error) || code >>> 16 === 0x805a) return "certificate";
  const unreachable = /ERR_(PROXY_CONNECTION_FAILED|TUNNEL_CONNECTION_FAILED|TIMED_OUT|EMPTY_RESPONSE)/;
  return unreachable.test(error) || code === 0x804b0048 ? "proxy" : null;
}

const key = (tabId) => `failed:${tabId}`;

// Returns whether there is news.
export async function noteFailure({ tabId, frameId, url, error }) {
  const cause = frameId === 0 && causeOf(error);
  if (!cause || !siteAt(url, (await web.storage.local.get("routes")).routes)) return false;
  await web.storage.session.set({ [key(tabId)]: { url, cause } });
  return true;
}

export const forgetFailure = (tabId) => web.storage.session.remove(key(tabId));

export async function failedTabs(tabs) {
  const stored = await web.storage.session.get(tabs.map((tab) => key(tab.id)));
  return tabs.filter((tab) => key(tab.id) in stored).map((tab) => ({ id: tab.id, ...stored[key(tab.id)] }));
}
