// A screen's address is the part after "#", such as #site=links&view=hidden. It stays in the browser's history,
// so it must never hold a matter's words or a search.

export const currentAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const link = (address) => `#${new URLSearchParams(address)}`;
export const siteLink = (site, view, more) => link({ site: site.name, view, ...more });

// The screen on which each piece of advice is acted on. The extension links here with #advice=CODE.
export const VIEW_FOR_ADVICE = {
  connect: "settings",
  review: "review",
  review_again: "review",
  purge_decoys: "decoys",
  hide_to_threshold: "protection",
  forge: "protection",
  no_cure: "protection",
};

export function go(to) {
  location.hash = to;
}
