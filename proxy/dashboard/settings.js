// A site's address and token, the watch-words, and removing the site.

import { addressForm, tokenForm } from "./adding.js";
import { call, sitePath } from "./api.js";
import { maybeOnSite } from "./decoys.js";
import { action, card, confirm, field, formWith, h, link, quiet, region, toast } from "./dom.js";
import { count } from "./words.js";

function savingForm(label, input, hint, request, refresh) {
  return formWith([field(label, input, hint), h("button", {}, "Save")], async () => {
    await request();
    toast("Saved.");
    await refresh();
  });
}

export function settingsView({ name, choices, refresh }) {
  let site;

  async function move(values) {
    const elsewhere = values.url !== site.url || values.kind !== site.kind;
    const points = [
      `Tagveil will watch ${values.url} instead, and read your bookmarks afresh there.`,
      site.has_token && "A token goes only to the address that it was given for, so give it again afterwards.",
      maybeOnSite(site) > 0 && `If that is another account, first purge the ${count(maybeOnSite(site), "decoy")} at the old address.`,
    ];
    if (elsewhere && !(await confirm("Change the address?", points.filter(Boolean), "Change it"))) return;
    await call("PATCH", sitePath(name), values);
    toast("Saved.");
    await refresh();
  }

  const remove = action(async () => {
    const [decoys, { hidden }] = [maybeOnSite(site), site.hiding];
    const points = [
      "This erases its settings, its token and all that Tagveil has stored about it. The site itself is not touched.",
      decoys > 0 && `${count(decoys, "decoy")} would stay on the site, and Tagveil could no longer purge them. Purge them first, under Decoys.`,
      hidden > 0 && `${count(hidden, "hidden bookmark")} will stay private, and Tagveil could no longer undo that.`,
    ];
    if (!(await confirm(`Remove “${name}”?`, points.filter(Boolean), decoys ? "Remove and leave the decoys" : "Remove", "danger"))) return;
    await call("POST", sitePath(name, `/forget?remove=true&strand_decoys=${decoys > 0}`));
    toast(`Removed “${name}”.`);
    location.hash = link({});
  });

  const minutes = h("input", { type: "number", min: 0, step: "any", required: true });
  const words = h("input", { spellcheck: "false", placeholder: "a town, an employer, a diagnosis" });
  const typedWords = () => words.value.split(",").map((word) => word.trim()).filter(Boolean);
  const polling = savingForm("Minutes between checks", minutes, "Only with a token.", () => call("PATCH", sitePath(name), { poll_minutes: minutes.valueAsNumber }), refresh);
  const watching = savingForm("Your words, with commas between", words, "For all your sites. A bookmark that has one becomes a finding.", () => call("PATCH", "/findings", { words: typedWords() }), refresh);
  const address = region((present) => addressForm({ choices, present, verb: "Check and save", save: move }));
  const drop = action(async () => {
    await call("DELETE", sitePath(name, "/token"));
    await refresh();
  });
  const held = region((has) =>
    has
      ? quiet("Tagveil has a token for this site. A new one replaces it. ", h("button", { class: "link", onclick: drop }, "Forget the token"))
      : quiet("With a token, Tagveil needs no browser, and notices saves from all your devices."),
  );
  const token = region((shown) => tokenForm(name, shown, refresh));
  const [tokenCard, pollingCard] = [card("Token", held, token), card("Checking for changes", polling)];
  return {
    element: h(
      "div",
      { class: "columns even" },
      h("div", { class: "stack" }, card("Address", address), tokenCard),
      h(
        "div",
        { class: "stack" },
        card("Watch-words", watching),
        pollingCard,
        card("Remove this site", quiet("Tagveil forgets it. Your bookmarks stay as they are."), h("button", { class: "danger", onclick: remove }, "Remove…")),
      ),
    ),
    async update(latest) {
      site = latest;
      const { url, kind, ca_file, token_help } = site;
      address.show({ url, kind, ca_file });
      held.show(site.has_token);
      token.show({ url, token_help, mode: site.mode });
      tokenCard.hidden = pollingCard.hidden = !site.takes_token;
      minutes.defaultValue = site.poll_minutes;
      words.defaultValue = (await call("GET", "/findings")).words.join(", ");
    },
  };
}
