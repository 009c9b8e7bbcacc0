// Firefox asks us about each request to the listed hosts, and its own setting stays as it is.

export async function ownProxy(routes) {
  const { levelOfControl, value } = await browser.proxy.settings.get({});
  const ours = `127.0.0.1:${routes.proxy_port}`;
  if (value.proxyType === "manual" && value.http === ours) return "tagveil";
  if (value.proxyType === "autoConfig" && value.autoConfigUrl === routes.pac_url) return "pac";
  if (levelOfControl === "controlled_by_other_extensions") return "other";
  return { none: "none", system: "system" }[value.proxyType] ?? "other";
}

let plan = null;

// Undefined leaves the request to Firefox, null sends it direct, and a null in the list forbids falling back.
function choose({ url }) {
  const { origin, hostname } = new URL(url);
  if (plan.origins && !plan.origins.includes(origin)) return undefined;
  if (!plan.via || (!plan.origins && ["127.0.0.1", "localhost"].includes(hostname))) return null;
  const { protocol, hostname: host, port } = new URL(plan.via);
  const type = protocol.replace(":", "");
  return [{ type, host, port: Number(port) || (type === "https" ? 443 : 80) }, null];
}

// A listener wakes this page only if it is added before anything is awaited. Hence localStorage.
export function resume() {
  plan = JSON.parse(localStorage.getItem("plan"));
  browser.proxy.onRequest.removeListener(choose);
  if (!plan) return;
  const urls = plan.origins?.map((origin) => `${origin.replace(/:\d+$/, "")}/*`) ?? ["*://*/*"];
  browser.proxy.onRequest.addListener(choose, { urls });
}

export async function apply(next) {
  if (JSON.stringify(next) === JSON.stringify(plan)) return;
  localStorage.setItem("plan", JSON.stringify(next));
  resume();
}
