// Chooses the screen from the address, and draws it whenever the address or the status changes.

import { currentAddress, link, siteLink, VIEW_FOR_ADVICE } from "./lib/address.js";
import { signIn } from "./lib/api.js";
import { html, render } from "./lib/html.js";
import { follow, refresh, state } from "./lib/state.js";
import { MODES } from "./lib/words.js";
import { ignoreRepeats } from "./parts/actions.js";
import { Notice, Outward } from "./parts/basics.js";
import { OTHER_SCREENS, SITE_SCREENS } from "./screens/index.js";
import { SignIn } from "./screens/sign-in.js";

function placeIn(status, address) {
  const sites = Object.values(status.sites);
  const view = address.view ?? VIEW_FOR_ADVICE[address.advice];
  if (Object.hasOwn(OTHER_SCREENS, view)) return { view };
  if (!sites.length) return { view: "add" };
  return {
    site: sites.find((site) => site.name === address.site) ?? sites[0],
    view: Object.hasOwn(SITE_SCREENS, view) ? view : "overview",
  };
}

const NavLink = ({ to, current, children }) => html`<a href=${to} aria-current=${current && "page"}>${children}</a>`;

function TopLinks({ status, place }) {
  const dot = html`<i class="dot" role="img" aria-label="has a warning"></i>`;
  const toSite = (site) => html`
    <${NavLink} key=${site.name} to=${link({ site: site.name })} current=${site === place.site}>
      ${site.name}${site.verdict.level === "warning" && dot}
    <//>
  `;
  const toOther = ([view, { label }]) => html`
    <${NavLink} to=${link({ view })} current=${view === place.view}>${label}<//>
  `;
  return html`
    <nav aria-label="Sites">
      ${Object.values(status.sites).map(toSite)} ${Object.entries(OTHER_SCREENS).map(toOther)}
    </nav>
  `;
}

function SiteHead({ site, view }) {
  const tabs = Object.entries(SITE_SCREENS).filter(([, { tab }]) => tab);
  const toTab = ([each, { tab, waiting }]) => html`
    <${NavLink} to=${siteLink(site, each)} current=${each === view}>
      ${tab}${waiting?.(site) > 0 && html`<span class="count">${waiting(site)}</span>`}
    <//>
  `;
  return html`
    <div class="site-head">
      <h1>${site.name}</h1>
      <span class="pill ${site.mode}">${MODES[site.mode][0]}</span>
      <p class="quiet">${site.label} at <${Outward} url=${site.url} /></p>
      <nav class="tabs" aria-label="Views">${tabs.map(toTab)}</nav>
    </div>
  `;
}

function Screen({ status, place: { site, view }, address }) {
  const { screen, tab } = site ? SITE_SCREENS[view] : OTHER_SCREENS[view];
  return html`
    ${tab && html`<${SiteHead} site=${site} view=${view} />`}
    <${screen} key=${site?.name} site=${site} status=${status} address=${address} />
  `;
}

function draw() {
  const { status, signedOut, failure } = state;
  const address = currentAddress();
  const place = status && placeIn(status, address);
  const problems = failure ? [failure] : (status?.problems ?? []);
  document.title = place?.site ? `${place.site.name} · Tagveil` : "Tagveil";
  const page = html`
    <header class="top">
      <a class="brand" href="#"><img src="static/icon.svg" alt="" width="28" height="28" />Tagveil</a>
      ${status && html`<${TopLinks} status=${status} place=${place} />`}
    </header>
    <div id="problems" role="alert">${problems.map((text) => html`<${Notice} text=${text} />`)}</div>
    <main class=${failure && "stale"}>
      ${signedOut && html`<${SignIn} />`}
      ${status && html`<${Screen} status=${status} place=${place} address=${address} />`}
    </main>
  `;
  render(page, document.getElementById("app"));
}

// A link from Tagveil carries a code, which works once.
async function redeemCode() {
  const { code, ...address } = currentAddress();
  if (!code) return;
  history.replaceState(null, "", link(address));
  await signIn(code).catch(() => {}); // an earlier key may still be good; if not, the next screen explains
}

addEventListener("hashchange", async () => {
  await redeemCode();
  draw();
  scrollTo(0, 0);
  await refresh();
});
ignoreRepeats();
await redeemCode();
follow(draw);
