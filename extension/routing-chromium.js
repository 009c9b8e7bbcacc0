// Chromium has one proxy setting, and while we hold it we cannot see what lies beneath.

const HELD = "controlled_by_this_extension";

export async function ownProxy(routes, recheck) {
  const settings = chrome.proxy.settings;
  if ((await settings.get({})).levelOfControl === HELD) {
    const { beneath } = await chrome.storage.session.get("beneath");
    if (beneath && !recheck) return beneath;
    await settings.clear({});
  }
  const beneath = classify(await settings.get({}), routes);
  await chrome.storage.session.set({ beneath });
  return beneath;
}

function classify({ levelOfControl, value }, routes) {
  const single = value.rules?.singleProxy;
  if (single?.host === "127.0.0.1" && single.port === routes.proxy_port) return "tagveil";
  if (value.pacScript?.url === routes.pac_url) return "pac";
  if (levelOfControl !== "controllable_by_this_extension") return "other";
  return { direct: "none", system: "system" }[value.mode] ?? "other";
}

// `origins` of null is every origin, and `via` of null is no proxy.
function script({ origins, via }) {
  const rule = via ? via.replace("https://", "HTTPS ").replace("http://", "PROXY ") : "DIRECT";
  return `function FindProxyForURL(url) {
    var origins = ${JSON.stringify(origins)};
    return !origins || origins.indexOf(url.split("/", 3).join("/")) >= 0 ? ${JSON.stringify(rule)} : "DIRECT";
  }`;
}

export async function apply(plan) {
  const settings = chrome.proxy.settings;
  if (!plan) return settings.clear({});
  const data = script(plan);
  if ((await settings.get({})).value.pacScript?.data === data) return;
  await settings.set({ value: { mode: "pac_script", pacScript: { data, mandatory: true } } });
}
