import type { Ruler } from "../../plot/ruler.ts";
import { nearestPlace, runOf, within } from "../../plot/series.ts";
import type { Timeline } from "../../protocol.ts";
import { px } from "../../text.ts";
import { useStore } from "../view.ts";
import type { Focus } from "./focus.ts";
import { MARGIN } from "./Pane.tsx";
import { endsOf } from "./shading.ts";

const NAMES = ["Start of the episode", "End of the episode"];
const NARROWEST_HELD = 0.5;
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Handles that set which readings the next verdict on an episode applies to. */
export function Ends({ timeline, x, focus }: { timeline: Timeline; x: Ruler; focus: Focus }) {
  const { queue } = useStore();
  // A pause has no readings to take or leave.
  if (!focus.episode?.columns.length) return null;
  // From so far off, a slip of one pixel would take in many times the episode.
  if ((focus.found[1] - focus.found[0] + timeline.step) * x.slope < NARROWEST_HELD) return null;
  const run = runOf(timeline, focus.series);
  const [from, to] = within(timeline, run, focus.span);
  const places = [from, to - 1];

  function move(end: number, place: number) {
    const [least, most] = end ? [places[0], run[1] - 1] : [run[0], places[1]];
    const [first, last] = places.with(end, Math.max(least, Math.min(most, place)));
    if (first === places[0] && last === places[1]) return;
    queue.hold();
    queue.stretch.value = timeline.items.slice(first, last + 1);
  }

  function drag(end: number, event: PointerEvent) {
    const handle = event.currentTarget as HTMLElement;
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const pixel =
      event.clientX - (handle.parentElement as HTMLElement).getBoundingClientRect().left;
    const time = x.valueAt(Math.max(x.start, Math.min(x.end, pixel)));
    move(end, nearestPlace(timeline, run, time + (end ? -0.5 : 0.5) * timeline.step));
  }

  return (
    <>
      {endsOf(timeline, x, focus.span).map(
        (pixel, end) =>
          x.shows(focus.span[end]) && (
            <div
              key={end}
              class="ow-episode-end"
              role="slider"
              tabIndex={0}
              title="Drag to move this end of the episode"
              aria-label={NAMES[end]}
              aria-valuemin={1}
              aria-valuemax={run[1] - run[0]}
              aria-valuenow={places[end] - run[0] + 1}
              data-end={end}
              style={{ left: px(pixel), top: px(MARGIN.top), bottom: px(MARGIN.times) }}
              onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
              onPointerMove={(event) => drag(end, event)}
              onKeyDown={(event) => {
                if (!STEPS[event.key]) return;
                event.preventDefault();
                move(end, places[end] + STEPS[event.key]);
              }}
            />
          ),
      )}
    </>
  );
}
