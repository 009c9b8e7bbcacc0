// Adding a site: its address, then a token or a browser. The Settings tab uses the same forms.

import { call, sitePath } from "./api.js";
import { card, confirm, copyable, field, formWith, h, link, narrow, notice, options, outward, paragraph, prose, quiet, region, tick, toast } from "./dom.js";
import { command } from "./words.js";

const typed = (attributes) => h("input", { autocapitalize: "off", spellcheck: "false", ...attributes });

// `save` is given the site keys once the address has been checked. `present` is the site, when one is being changed.
export function addressForm({ choices, present, extra, verb, save }) {
  const kinds = Object.entries(choices.kinds).map(([value, { label }]) => [value, label]);
  const url = typed({ required: true, inputmode: "url", placeholder: "https://links.example.org", value: present?.url });
  const kind = h("select", {}, options([["", "Find it for me"], ...kinds], present?.kind));
  const authority = typed({ placeholder: "/path/to/home-ca.pem", value: present?.ca_file });
  const unchecked = h("input", { type: "checkbox", onchange: () => (kind.required = unchecked.checked) });
  const more = h(
    "details",
    {},
    h("summary", {}, "More options"),
    h(
      "div",
      { class: "region" },
      field("Kind of site", kind),
      extra,
      field("Its CA's file", authority, "Only for a home server with a certificate of its own."),
      tick(unchecked, "Skip the check, and take my word for the address and kind"),
    ),
  );
  const hint = `Any page of it will do. Tagveil knows ${new Intl.ListFormat("en-GB").format(kinds.map(([, label]) => label))}.`;
  return formWith([field("Its address", url, hint), more, h("button", { class: "primary" }, verb)], async () => {
    const ca_file = authority.value.trim() || null;
    const found = await call("POST", "/probe", { url: url.value, kind: kind.value || null, ca_file, check: !unchecked.checked }).catch((error) => {
      more.open ||= /\bkind\b|\bCA\b/.test(error.message); // the way out is in there
      throw error;
    });
    const doubts = [found.warning, `If ${found.url} is not the site's front page, nothing will be watched.`];
    if (found.warning && !(await confirm("Go ahead unchecked?", doubts, "Go ahead"))) return;
    await save({ kind: found.kind, url: found.url, ca_file });
    [url.value, kind.value] = [found.url, found.kind];
  });
}

export function tokenForm(name, site, done) {
  const token = h("input", { id: "token", type: "password", required: true, autocomplete: "off" });
  const exposed = site.url.startsWith("http:") && !/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(site.url).hostname);
  return formWith(
    [
      field("API token or secret", token, prose(site.token_help)),
      exposed && notice("This site uses plain HTTP, so others on the network can read what passes between it and Tagveil.", "mild"),
      h("button", { class: "primary" }, "Connect"),
    ],
    async () => {
      const { kept, message } = await call("PUT", sitePath(name, "/token"), { token: token.value.trim() });
      token.value = "";
      toast(site.mode === "off" ? message : `Connected. ${message}`, kept ? "good" : "mild");
      await done();
    },
  );
}

function nextSteps(name, site, refusal) {
  const overview = link({ site: name });
  return [
    h("h1", {}, `Added “${name}”`),
    h("p", {}, `It is a ${site.label} site, at `, outward(site.url), ". Now Tagveil needs a way to read your bookmarks."),
    refusal && quiet(`Tagveil can only watch this site. ${refusal}`),
    site.takes_token &&
      card(
        "Give it a token",
        quiet("The quickest way. It needs no browser set-up and no certificate, and notices saves from all your devices."),
        tokenForm(name, site, () => (location.hash = overview)),
      ),
    card(
      site.takes_token ? "Or use a browser" : "Use a browser",
      quiet("Tagveil reads the site as you use it. This opens a window that is set up for that:"),
      copyable(command("browser")),
      site.url.startsWith("https:") && quiet("If that window is open already, close it. It opens again by itself, ready for the new site."),
      h("p", {}, "Log in there at ", outward(site.url), " and carry on as usual. For your everyday browser, see ", h("a", { href: link({ view: "setup" }) }, "Browser set-up"), "."),
      h("a", { class: site.takes_token ? "button" : "button primary", href: overview }, `Go to ${name}`),
    ),
  ];
}

export function addedView({ name }) {
  const steps = region(nextSteps, narrow());
  return {
    element: steps,
    update(status) {
      const [{ label, url, takes_token, token_help, refusal }, first] = [status.sites[name], !steps.hasChildNodes()];
      steps.show(name, { label, url, takes_token, token_help }, refusal);
      if (first) document.getElementById("token")?.focus();
    },
  };
}

function freeName(kind, sites) {
  let [name, number] = [kind, 1];
  while (Object.hasOwn(sites, name)) name = `${kind}-${++number}`;
  return name;
}

export function addView({ choices }) {
  let sites;
  const name = typed({ placeholder: "Its kind, such as shaarli" });

  async function save(values) {
    const chosen = name.value.trim() || freeName(values.kind, sites);
    const same = Object.keys(sites).find((each) => sites[each].url === values.url);
    if (same) throw new Error(`You already have this site, as “${same}”.`);
    if (Object.hasOwn(sites, chosen)) throw new Error(`You already have a site called “${chosen}”. Choose another name.`);
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u.test(chosen)) throw new Error("A site's name is one short word of letters, digits, “_”, “.” and “-”.");
    await call("POST", sitePath(chosen), values);
    location.hash = link({ site: chosen, view: "added" });
  }

  const form = addressForm({ choices, extra: field("A short name for it", name, "One word, used here and in commands."), verb: "Add this site", save });
  const heading = region((first) =>
    first
      ? [
          h("h1", {}, "See what your bookmarks give away"),
          paragraph("Bookmarks can tell a stranger about your health, your job or where you live. Tagveil finds those that do, and measures how much your tags stand out. If you ask, it makes bookmarks private, or adds decoys so that you blend in."),
        ]
      : h("h1", {}, "Add a site"),
  );
  return {
    element: narrow(heading, card("Where do you keep your bookmarks?", form), quiet("Tagveil only watches until you say otherwise. It reads no other site, and what it learns stays on this computer.")),
    update(status) {
      if (!sites) form.elements[0].focus();
      sites = status.sites;
      heading.show(!Object.keys(sites).length);
    },
  };
}
