// A screen's address is the part after "#", such as #site=links&view=hidden. It stays in the browser's history,
// so it must never hold a matter's words or a search.

export const currentAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const link = (address) => `#${new URLSearchParams(address)}`;
export const siteLink = (site, view, more) => link({ site: site.name, view, ...more });

export function go(to) {
  location.hash = to;
}
