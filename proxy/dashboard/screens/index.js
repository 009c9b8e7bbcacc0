// Every screen, by the `view` in its address. Each is a component that is given { site, status, address }.

import { Decoys } from "./decoys/index.js";
import { Hidden } from "./hidden/index.js";
import { Overview } from "./overview/index.js";
import { Phone } from "./phone.js";
import { Protection } from "./protection/index.js";
import { Review } from "./review/index.js";
import { Setup } from "./setup.js";
import { Add, Added } from "./sites/adding.js";
import { Settings } from "./sites/settings.js";
import { Visible } from "./visible.js";

// A site's screens. Those with a `tab` are in its row of tabs, where `waiting` counts what needs an answer.
export const SITE_SCREENS = {
  overview: { screen: Overview, tab: "Overview" },
  review: { screen: Review, tab: "Review" },
  visible: { screen: Visible, tab: "Public" },
  hidden: { screen: Hidden, tab: "Hidden", waiting: (site) => site.hiding.caught + site.hiding.still_public },
  protection: { screen: Protection, tab: "Protection" },
  decoys: {
    screen: Decoys,
    tab: "Decoys",
    waiting: (site) => (site.decoys.suggested ?? 0) + (site.decoys.changed ?? 0),
  },
  settings: { screen: Settings, tab: "Settings" },
  added: { screen: Added },
};

// These belong to no site, and are in the top bar.
export const OTHER_SCREENS = {
  add: { screen: Add, label: "Add a site" },
  setup: { screen: Setup, label: "Browser set-up" },
  phone: { screen: Phone, label: "Phone" },
};
