import { useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { readPalette } from "../plot/palette.ts";
import type { Store } from "../state/store.ts";
import { takeTheme } from "../theme.ts";
import { Notices, Trouble } from "./Banners.tsx";
import { BoxPlots } from "./BoxPlots.tsx";
import { Empty } from "./controls.tsx";
import { Drawer } from "./drawers/Drawer.tsx";
import { Findings } from "./Findings.tsx";
import { Footer } from "./Footer.tsx";
import { Gallery } from "./gallery/Gallery.tsx";
import { Header } from "./Header.tsx";
import { handleKey, KeyList } from "./keys.tsx";
import { LargePlot } from "./LargePlot.tsx";
import { LargeView } from "./pictures/LargeView.tsx";
import { ReviewQueue } from "./queue/ReviewQueue.tsx";
import { Tooltip } from "./Tooltip.tsx";
import { useStore, View, ViewContext } from "./view.ts";
import { Work } from "./Work.tsx";

export function App({ store, host }: { store: Store; host: HTMLElement }) {
  const view = useMemo(() => new View(store), [store]);
  const ref = useRef<HTMLDivElement>(null);
  const [root, setRoot] = useState<HTMLElement | null>(null);
  useErrorBoundary((error) => store.link.report(error));
  useLayoutEffect(() => {
    const element = ref.current as HTMLElement;
    setRoot(element);
    return followPage(view, element, host);
  }, [view, host]);

  /** After a click the keys belong to the widget again, also if the button has gone. */
  const takeFocus = (event: MouseEvent) => {
    const target = event.target as HTMLElement;
    const byMouse = event.detail > 0 && !target.closest("input, select, label, code");
    if (byMouse || target.closest(".ow-entry")) ref.current?.focus({ preventScroll: true });
  };

  const catchUp = () => store.ready.peek() && !store.link.gone && store.verdicts.refresh();

  return (
    <div
      ref={ref}
      class="outlier-widget"
      role="application"
      aria-label="Outlier explorer"
      aria-busy={store.link.health.value === "waiting"}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the whole widget takes the review keys
      tabIndex={0}
      onKeyDown={(event) => handleKey(event, view, event.currentTarget)}
      onMouseDown={(event) => {
        // With Shift down, the notebook would select a range of cells and take the focus.
        if (!event.shiftKey || (event.target as Element).matches("input")) return;
        event.preventDefault();
        event.stopPropagation();
      }}
      onClick={takeFocus}
      data-standalone={store.standalone}
      // Where the kernel cannot speak unasked, this is when a colleague's verdicts are fetched.
      onFocus={(event) => event.relatedTarget === null && catchUp()}
    >
      <ViewContext.Provider value={view}>
        {store.ready.value && root ? (
          <Screen key={store.overview.layout} root={root} />
        ) : (
          <Loading />
        )}
      </ViewContext.Provider>
    </div>
  );
}

function Loading() {
  const { link, summary } = useStore();
  const alone = link.gone || link.health.value === "silent";
  return (
    <div class="ow-starting">
      <Trouble />
      {alone && summary ? <div class="ow-summary">{summary}</div> : <Empty>Loading…</Empty>}
    </div>
  );
}

function Screen({ root }: { root: HTMLElement }) {
  const { overview } = useStore();
  const listed = overview.flaggedItems.length || overview.size;
  return (
    <div class="ow-screen">
      <Header root={root} />
      <Work />
      <Trouble />
      <Notices />
      <div class="ow-panels" data-pictures={overview.pictures} style={{ "--listed": listed }}>
        <Findings />
        <ReviewQueue />
        <LargePlot />
        <BoxPlots />
        <Drawer />
        <Gallery />
        {overview.pictures && <LargeView />}
      </div>
      <Footer />
      <KeyList />
      <Tooltip root={root} />
    </div>
  );
}

/** Keeps the theme and the pixel ratio in step with the page, until the result is called. */
function followPage(view: View, root: HTMLElement, host: HTMLElement): () => void {
  const update = () => {
    if (!root.isConnected) return;
    takeTheme(root, host);
    const palette = readPalette(root);
    if (JSON.stringify(palette) !== JSON.stringify(view.palette.peek()))
      view.palette.value = palette;
    view.pixelRatio.value = devicePixelRatio;
  };
  const attributes = new MutationObserver(update);
  for (const element of [document.documentElement, document.body]) {
    attributes.observe(element, { attributes: true });
  }
  // This also fires when the widget is first attached, and when the browser is zoomed.
  const size = new ResizeObserver(update);
  size.observe(root);
  // A theme's style sheet may arrive after its attributes were set.
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  document.addEventListener(
    "load",
    ({ target }) => target instanceof HTMLLinkElement && update(),
    options,
  );
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", update, options);
  update();
  return () => {
    attributes.disconnect();
    size.disconnect();
    listening.abort();
  };
}
