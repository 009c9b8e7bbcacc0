// The screens that belong to no site: signing in, adding a site and connecting a browser.

import { call, signIn, sitePath } from "./api.js";
import { action, card, field, fill, h, link, notice, options, prose, quiet, region } from "./dom.js";

const paragraph = (text) => h("p", {}, prose(text));
const copyable = (text) => h("code", { class: "block", tabindex: 0 }, text);
const narrow = (...children) => h("div", { class: "stack narrow" }, children);

// Shows a form's failure inside the form, where it stays until the next try.
function formWith(children, submit) {
  const failure = h("div", { class: "region", role: "alert" });
  const onsubmit = action(async () => {
    fill(failure);
    await submit().catch((error) => fill(failure, notice(error.message)));
  });
  return h("form", { class: "region", onsubmit }, children.slice(0, -1), failure, children.at(-1));
}

export function signInView({ refresh }) {
  const code = h("input", { required: true, autocomplete: "off", spellcheck: "false", placeholder: "8081-K7QM-2XPD" });
  const form = formWith([field("Or type a code", code, prose("`tagveil pair` prints one.")), h("button", { class: "primary" }, "Open")], async () => {
    await signIn(code.value);
    await refresh();
  });
  const why = "Your tags are private, so the dashboard opens only from a fresh link. Each link works once, and you need a new one after Tagveil restarts. To get one, run this in a terminal:";
  return { element: narrow(h("h1", {}, "Open the dashboard"), card(null, paragraph(why), copyable("tagveil dashboard"), form)), update() {} };
}

function nextSteps(name, url) {
  const secure = url.startsWith("https:");
  return [
    h("h1", {}, `Added “${name}”`),
    card(
      "What to do next",
      h(
        "ol",
        {},
        h("li", {}, prose(secure
          ? "If you opened this window with `tagveil browser`, close it. It opens again by itself, ready for the new site. Otherwise, run `tagveil browser` now."
          : "Run `tagveil browser`, unless that is how you opened this window.")),
        h("li", {}, "In that window, log in at ", h("a", { href: url, target: "_blank", rel: "noreferrer" }, url), " and carry on as usual."),
      ),
      quiet("To use your everyday browser instead, see ", h("a", { href: link({ view: "setup" }) }, "Browser set-up"), "."),
      h("a", { class: "button primary", href: link({ site: name }) }, `Go to ${name}`),
    ),
  ];
}

export function addedView({ name }) {
  const steps = region(nextSteps);
  return { element: narrow(steps), update: (status) => steps.show(name, status.sites[name].url) };
}

export function addView({ choices }) {
  const kinds = Object.entries(choices.kinds);
  const kind = h("select", { onchange: follow }, options(kinds.map(([value, { label }]) => [value, label])));
  const url = h("input", { required: true, inputmode: "url", autocapitalize: "off", spellcheck: "false", placeholder: "https://links.example.org" });
  const name = h("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const authority = h("input", { spellcheck: "false", placeholder: "/path/to/home-ca.pem" });
  const limit = region((text) => text && notice(text, "mild"));

  function follow() {
    const { default_url: usual, refusal } = choices.kinds[kind.value];
    url.defaultValue = usual ?? "";
    name.defaultValue = kind.value;
    limit.show(refusal);
  }

  const form = formWith(
    [
      field("Kind of site", kind),
      limit,
      field("Its address", url, "The front page, as your browser shows it."),
      field("A short name for it", name, "One word, used here and in commands."),
      h("details", {}, h("summary", {}, "It is a home server with its own certificate"), field("The certificate's file", authority)),
      h("button", { class: "primary" }, "Start watching"),
    ],
    async () => {
      const [address, chosen] = [url.value.trim(), name.value.trim()];
      if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(chosen)) throw new Error("A site's name may hold only letters, digits, “_”, “.” and “-”.");
      const values = { kind: kind.value, url: address.includes("://") ? address : `https://${address}`, ca_file: authority.value.trim() || null };
      await call("POST", sitePath(chosen), values);
      location.hash = link({ site: chosen, view: "added" });
    },
  );
  const heading = region((first) =>
    first
      ? [
          h("h1", {}, "See what your tags give away"),
          paragraph("The tags on your bookmarks show how you differ from everyone else. Tagveil sits on this computer, between your browser and your bookmarking site. It measures how much you stand out and, only if you ask, adds decoy bookmarks so that you blend in."),
        ]
      : h("h1", {}, "Add a site"),
  );
  const element = narrow(heading, card("Where do you keep your bookmarks?", form), quiet("Tagveil only watches until you say otherwise. It reads no other site, and what it learns stays on this computer."));
  follow();
  return { element, update: (status) => heading.show(!Object.keys(status.sites).length) };
}

export function setupView() {
  const code = h("div", { class: "region", role: "status" });
  const makeCode = action(async () => {
    const made = await call("POST", "/codes");
    fill(code, copyable(made.code), quiet("Type it into the extension's popup. It works once, within five minutes."));
  });
  const own = region((certificate) => [
    h("h3", {}, "1. Trust Tagveil's certificate"),
    paragraph("It lets Tagveil read your HTTPS sites, and is valid for those alone. Import this file as a trusted authority: at `chrome://certificate-manager` in Chromium, or under Settings, Certificates in Firefox. Adding a site makes a new one: import that, and delete the old “Tagveil CA”."),
    copyable(certificate),
    h("h3", {}, "2. Send your sites through Tagveil"),
    paragraph("The extension does this, and shows your risk on the toolbar. This command writes it to a folder and says how to load it (add `--firefox` for Firefox):"),
    copyable("tagveil extension ~/tagveil-extension"),
    h("button", { onclick: makeCode }, "Show a pairing code"),
    code,
    paragraph("To do without the extension, `tagveil pac` prints an address for your browser's automatic proxy setting."),
  ]);
  return {
    element: narrow(
      h("h1", {}, "Browser set-up"),
      paragraph("Tagveil sees only what your browser sends through it."),
      card("The easy way", paragraph("This opens a separate window with everything ready. Use your bookmarking sites there. Your everyday browser stays as it is."), copyable("tagveil browser")),
      card("Or use your everyday browser", own),
      card("Keep it running", paragraph("While Tagveil is stopped, a browser that uses it cannot reach your sites. On Linux, this starts it whenever you log in:"), copyable("tagveil service install")),
    ),
    update: (status) => own.show(status.ca_certificate),
  };
}
