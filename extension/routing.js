// Sends switched-on sites to Tagveil, unless that would take them away from a proxy that the browser has.

import * as chromium from "./routing-chromium.js";
import * as firefox from "./routing-firefox.js";
import { isFirefox, web } from "./tagveil.js";

const engine = isFirefox ? firefox : chromium;
if (isFirefox) firefox.resume();

const NOT_FOUND = /NAME_NOT_RESOLVED|NAME_RESOLUTION_FAILED|UNKNOWN_HOST/;

// No API says what "the system's settings" are. A name that cannot exist shows it: only a browser that
// connects directly looks the name up itself and fails.
async function probe(scheme) {
  const url = `${scheme}://proxy-check.invalid/`;
  const { promise, resolve } = Promise.withResolvers();
  const failed = ({ error, proxyInfo }) => {
    if (proxyInfo?.host || /PROXY|TUNNEL|SOCKS/.test(error)) resolve("other");
    else resolve(NOT_FOUND.test(error) ? "none" : "unknown");
  };
  web.webRequest.onErrorOccurred.addListener(failed, { urls: [url] });
  fetch(url, { method: "HEAD", cache: "no-store", credentials: "omit", redirect: "manual" }).then(
    () => resolve("other"),
    () => {}, // the listener is told why
  );
  setTimeout(() => resolve("unknown"), 8000);
  return promise.finally(() => web.webRequest.onErrorOccurred.removeListener(failed));
}

async function systemProxy(routes) {
  if (routes.desktop_has_proxy) return "other";
  if (!web.webRequest) return "unknown"; // the copy that `tagveil browser` makes
  let { probed } = await web.storage.session.get("probed");
  if (!probed) {
    const found = await Promise.all(["http", "https"].map(probe));
    probed = ["other", "unknown", "none"].find((each) => found.includes(each));
    if (probed !== "unknown") await web.storage.session.set({ probed });
  }
  return probed;
}

// What the browser would use without us: "none", "tagveil" (for everything), "pac" (ours), "other" or "unknown".
async function ownProxy(routes, recheck) {
  const own = await engine.ownProxy(routes, recheck);
  return own === "system" ? systemProxy(routes) : own;
}

// Returns the origins that are not reaching Tagveil, and why.
export async function route(routes, { bypass, recheck }) {
  if (!routes) {
    await engine.apply(null);
    return { own: "none", missed: [] };
  }
  const { origins, upstream, unroutable = [] } = routes;
  const own = await ownProxy(routes, recheck);
  if (own === "none" && origins.length) {
    await engine.apply({ origins, via: bypass ? upstream : `http://127.0.0.1:${routes.proxy_port}` });
  } else if (bypass && (own === "tagveil" || own === "pac")) {
    await engine.apply({ origins: null, via: upstream });
  } else {
    await engine.apply(null);
  }
  if (own === "other" || own === "unknown") return { own, missed: origins };
  return { own, missed: own === "tagveil" ? [] : unroutable };
}
