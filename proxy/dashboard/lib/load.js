import { useLayoutEffect, useRef, useState } from "./html.js";
import { state } from "./state.js";

// Calls `request` at first, and again whenever `inputs` change. The last answer stays on show meanwhile, and a slow
// answer never replaces a later one. `wait` is for inputs that change many times a second, as in typing.
export function useLoad(request, inputs, { wait = 0 } = {}) {
  const [answer, setAnswer] = useState({});
  const turns = useRef({ asked: 0, shown: 0 }).current;
  const wanted = JSON.stringify(inputs);

  async function reload() {
    const turn = ++turns.asked;
    const next = await request().then(
      (data) => ({ data, wanted }),
      (error) => ({ error: error.message, wanted }),
    );
    if (turn < turns.shown) return;
    turns.shown = turn;
    setAnswer(next);
  }

  useLayoutEffect(() => {
    if (!wait || !turns.asked) return void reload();
    const timer = setTimeout(reload, wait);
    return () => clearTimeout(timer);
  }, [wanted]);
  // A failure is tried again with each new status.
  useLayoutEffect(() => void (answer.error && reload()), [state.status]);

  // For when another request's answer is the newer data.
  function replace(data) {
    turns.shown = ++turns.asked;
    setAnswer({ data, wanted });
  }

  return { data: answer.data, error: answer.error, current: answer.wanted === wanted, reload, replace };
}
