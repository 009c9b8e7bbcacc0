import { callSite } from "../../lib/api.js";
import { useLayoutEffect, useState } from "../../lib/html.js";

const MILLISECONDS = 500;

// What Tagveil says that it is doing on the site, for as long as the user is `waiting` on it.
export function useActivity(site, waiting) {
  const [activity, setActivity] = useState(null);
  useLayoutEffect(() => {
    setActivity(null);
    if (!waiting) return;
    // The request that is being waited on shows any failure.
    const ask = () => callSite(site, "GET", "/activity").then(setActivity, () => setActivity(null));
    const timer = setInterval(ask, MILLISECONDS);
    return () => clearInterval(timer);
  }, [waiting]);
  return waiting ? activity : null;
}
