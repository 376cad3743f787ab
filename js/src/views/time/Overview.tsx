import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { drawAcross } from "../../plot/axes.ts";
import { type Context, paint } from "../../plot/marks.ts";
import { type Range, Ruler } from "../../plot/ruler.ts";
import { buckets, placesOf, seriesAt, within } from "../../plot/series.ts";
import { drawLine, rangeOf } from "../../plot/traces.ts";
import type { Column, Timeline } from "../../protocol.ts";
import { px } from "../../text.ts";
import { useView } from "../view.ts";
import type { Shown } from "./focus.ts";
import { MARGIN, timeRuler } from "./Pane.tsx";
import { useShading } from "./shading.ts";

export const OVERVIEW_HEIGHT = 46;
const [TOP, BOTTOM] = [4, 30];
/** How near an edge of the window a press must be to take hold of it, and the narrowest it is drawn. */
const GRIP = 4;
const NARROWEST = 5;

interface Props {
  timeline: Timeline;
  column: Column;
  shown: Shown;
  window: Range | undefined;
  width: number;
  zoom(range?: Range): void;
}

/** The whole series in small. A drag sets the window, moves it, or moves one of its edges. */
export function Overview({ timeline, column, shown, window, width, zoom }: Props) {
  const view = useView();
  const { screened, overview } = view.store;
  const [palette, ratio] = [view.palette.value, view.pixelRatio.value];
  const canvas = useRef<HTMLCanvasElement>(null);
  const dragging = useRef<((pixel: number) => void) | null>(null);
  const x = useMemo(() => timeRuler(timeline, width), [timeline, width]);
  const lines = useMemo(
    () =>
      shown.runs.map((run) =>
        buckets(timeline, within(timeline, run, timeline.domain), column.values, x),
      ),
    [x, column, shown],
  );
  const shading = useShading(timeline, shown);
  const { weak, strong } = screened.flaggedByLook.value;

  useLayoutEffect(() => {
    const ctx = canvas.current?.getContext("2d") as Context;
    ctx.setTransform(ratio, 0, 0, ratio, 0, 0);
    ctx.clearRect(0, 0, width, OVERVIEW_HEIGHT);
    paint(ctx, { fill: palette.dot, alpha: 0.08 }, () => {
      ctx.roundRect(MARGIN.left, TOP, width - MARGIN.left - MARGIN.right, BOTTOM - TOP, 3);
    });
    drawAcross(ctx, palette, x, [TOP, BOTTOM]);
    const domain = rangeOf(lines.flat(), [], column.bulk);
    const y = new Ruler({ ...column, domain }, BOTTOM - 4, TOP, undefined, 1);
    for (const line of lines) drawLine(ctx, palette.dot, line, y, 0.9);
    shading.draw(ctx, x, [BOTTOM - 3, BOTTOM], 1);
    const places = placesOf(timeline, overview.size);
    const marked = [...weak, ...strong]
      .map((item) => places[item])
      .filter((place) => shown.only === null || seriesAt(timeline, place) === shown.only);
    paint(ctx, { fill: palette.flag }, () => {
      const pixels = new Set(marked.map((place) => Math.floor(x.at(timeline.times[place]))));
      for (const pixel of pixels) ctx.rect(pixel, BOTTOM - 3, 1.5, 3);
    });
  }, [lines, palette, ratio, weak, strong, ...shading.inputs]);

  const pixelOf = (event: PointerEvent) =>
    event.clientX - (event.currentTarget as HTMLElement).getBoundingClientRect().left;
  const [from, to] = window?.map((time) => x.held(time)) ?? [];

  function press(event: PointerEvent) {
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    const at = pixelOf(event);
    const stretchFrom = (time: number) => (pixel: number) => {
      if (Math.abs(pixel - at) >= 1) zoom([time, x.valueAt(pixel)]);
    };
    dragging.current = stretchFrom(x.valueAt(at));
    if (!window || at < from - GRIP || at > to + GRIP) return;
    if (to - from > 3 * GRIP && Math.min(at - from, to - at) < GRIP) {
      dragging.current = stretchFrom(window[at - from < GRIP ? 1 : 0]);
      return;
    }
    dragging.current = (pixel) => {
      const wanted = (pixel - at) / x.slope;
      const shift = Math.max(x.low - window[0], Math.min(x.high - window[1], wanted));
      zoom([window[0] + shift, window[1] + shift]);
    };
  }

  const extra = Math.max(0, NARROWEST - (to - from)) / 2;
  return (
    <div
      class="ow-overview"
      role="img"
      aria-label="Overview"
      title="Drag to zoom or to move; double-click for everything"
      onPointerDown={press}
      onPointerMove={(event) => dragging.current?.(pixelOf(event))}
      onLostPointerCapture={() => {
        dragging.current = null;
      }}
      onDblClick={() => zoom()}
    >
      <canvas
        ref={canvas}
        width={Math.round(width * ratio)}
        height={Math.round(OVERVIEW_HEIGHT * ratio)}
        style={{ width: px(width), height: px(OVERVIEW_HEIGHT) }}
      />
      {window && (
        <i
          style={{
            left: px(from - extra),
            width: px(to - from + 2 * extra),
            top: px(TOP - 2),
            height: px(BOTTOM - TOP + 4),
          }}
        />
      )}
    </div>
  );
}
