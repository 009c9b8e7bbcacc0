// The screens that belong to no site: signing in, and connecting a browser.

import { call, signIn } from "./api.js";
import { action, card, copyable, field, fill, formWith, h, narrow, paragraph, prose, quiet, region } from "./dom.js";
import { command, list } from "./words.js";

export function signInView({ refresh }) {
  const code = h("input", { required: true, autocomplete: "off", spellcheck: "false", placeholder: "8081-K7QM-2XPD" });
  const form = formWith([field("Or type a code", code, prose(`\`${command("pair")}\` prints one.`)), h("button", { class: "primary" }, "Open")], async () => {
    await signIn(code.value);
    await refresh();
  });
  const why = "Your tags are private, so the dashboard opens only from a fresh link. Each link works once, and you need a new one after Tagveil restarts. To get one, run this in a terminal:";
  return { element: narrow(h("h1", {}, "Open the dashboard"), card(null, paragraph(why), copyable(command("dashboard")), form)), update() {} };
}

export function setupView() {
  const code = h("div", { class: "region", role: "status" });
  const makeCode = action(async () => {
    const made = await call("POST", "/codes");
    fill(code, copyable(made.code), quiet("Type it into the extension's popup. It works once, within five minutes."));
  });
  const own = region((authorities) => [
    h("h3", {}, "1. Trust Tagveil's certificates"),
    authorities.length
      ? paragraph("They let Tagveil read your HTTPS sites, and are valid for those alone. Import each file as a trusted authority: at `chrome://certificate-manager` in Chromium, or under Settings, Certificates in Firefox. Each HTTPS site has its own, so keep those that you have imported.")
      : paragraph("None is needed, since none of your sites uses HTTPS."),
    authorities.map(({ file, hosts }) => [h("small", {}, `For ${list(hosts)}:`), copyable(file)]),
    h("h3", {}, "2. Send your sites through Tagveil"),
    paragraph("The extension does this, and shows your risk on the toolbar. This command writes it to a folder and says how to load it (add `--firefox` for Firefox):"),
    copyable(command("extension ~/tagveil-extension")),
    h("button", { onclick: makeCode }, "Show a pairing code"),
    code,
    paragraph(`To do without the extension, \`${command("pac")}\` prints an address for your browser's automatic proxy setting.`),
  ]);
  return {
    element: narrow(
      h("h1", {}, "Browser set-up"),
      paragraph("A site with a token needs none of this. Through a browser, Tagveil needs no token, and can catch a sensitive bookmark before it is published."),
      card("The easy way", paragraph("This opens a separate window with everything ready. Use your bookmarking sites there. Your everyday browser stays as it is."), copyable(command("browser"))),
      card("Or use your everyday browser", own),
      card("Keep it running", paragraph("While Tagveil is stopped, a browser that uses it cannot reach your sites. On Linux, this starts it whenever you log in:"), copyable(command("service install"))),
    ),
    update: async () => own.show((await call("GET", "/routes")).authorities),
  };
}
