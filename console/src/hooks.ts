import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { isNoSuchRun, isOutage, readEvents, sleep } from "./http.ts";
import { Store, useStore } from "./store.ts";

const RELOAD_GAP_MS = 400;
const RECONNECT_MS = 2_000;

export interface Loaded<T> {
  readonly value?: T | undefined;
  readonly error?: unknown;
  /** Loads again, and keeps the old value meanwhile. A burst of calls costs two loads. */
  readonly reload: () => void;
  /** Loads at once. A dialog waits for this, so that it never closes on a list that is out of date. */
  readonly refresh: () => Promise<void>;
}

/** A load that meets an outage is tried again for as long as it is shown. */
export function useLoad<T>(load: () => Promise<T>, inputs: readonly unknown[]): Loaded<T> {
  const { store, reload, refresh } = useMemo(() => {
    const store = new Store<Pick<Loaded<T>, "value" | "error">>({});
    let [loading, wanted] = [false, false];
    let [begun, shown] = [0, 0];
    async function refresh() {
      const turn = ++begun;
      const state = await load().then(
        (value) => ({ value }),
        (error: unknown) => ({ value: store.value.value, error }),
      );
      // A slow load must not undo a later one.
      if (turn < shown) return;
      shown = turn;
      store.set(state);
    }
    async function drain() {
      for (loading = true; wanted;) {
        wanted = false;
        const startedAt = Date.now();
        await refresh();
        // A slow load waits longer, so that a busy page cannot crowd out the rest.
        await sleep(Math.max(RELOAD_GAP_MS, Math.min(5_000, 3 * (Date.now() - startedAt))));
      }
      loading = false;
    }
    function reload() {
      wanted = true;
      if (!loading) void drain();
    }
    reload();
    return { store, reload, refresh };
  }, [...inputs]);
  const state = useStore(store);
  useEffect(() => {
    if (!isOutage(state.error)) return undefined;
    const timer = setTimeout(reload, RECONNECT_MS);
    return () => clearTimeout(timer);
  }, [state]);
  return { ...state, reload, refresh };
}

/** The state of something that a person starts, such as sending a form. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  function run(work: () => Promise<unknown>): void {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error }),
    );
  }
  return { ...state, run };
}

const visible = new Store(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

export const disconnected = new Store(false);

/**
 * Follows a stream of events, and reconnects. A hidden tab lets go of its stream, since a browser
 * allows one host only six connections.
 */
export function useEvents(
  path: string | undefined,
  onEvent: (type: string, data: unknown, id: string | undefined) => void,
): void {
  const latest = useRef(onEvent);
  latest.current = onEvent;
  const isVisible = useStore(visible);
  useEffect(() => {
    if (!path || !isVisible) return undefined;
    const over = new AbortController();
    void (async () => {
      while (!over.signal.aborted) {
        await readEvents(path, over.signal, (...event) => {
          if (disconnected.value) disconnected.set(false);
          latest.current(...event);
        }).catch((error: unknown) => {
          if (isNoSuchRun(error)) over.abort();
          if (!over.signal.aborted) disconnected.set(true);
        });
        await sleep(RECONNECT_MS);
      }
    })();
    return () => {
      over.abort();
      disconnected.set(false);
    };
  }, [path, isVisible]);
}

/** Calls back whenever any of the tenant's runs may have changed. */
export const useRunChanges = (onChange: () => void) => useEvents("events", onChange);

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · Cotejo`), [title]);
}
