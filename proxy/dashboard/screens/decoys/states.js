export const STATES = {
  suggested: "Suggested",
  accepted: "Waiting to be posted",
  sending: "Being posted",
  unconfirmed: "Not confirmed",
  posted: "On the site",
  deleted: "Deleted",
  rejected: "Rejected",
  cancelled: "Never posted",
  withdrawn: "Taken down for you",
  changed: "Changed",
  adopted: "Kept as yours",
  dropped: "Not stored by the site",
};

export const MAYBE_ON_SITE = ["posted", "sending", "unconfirmed"];

export const maybeOnSite = (site) => MAYBE_ON_SITE.reduce((sum, state) => sum + (site.decoys[state] ?? 0), 0);
