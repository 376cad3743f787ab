import { useState } from "preact/hooks";
import type { Range } from "../../plot/ruler.ts";
import { surroundings } from "../../plot/series.ts";
import type { Stretch, Timeline } from "../../protocol.ts";
import { Key } from "../Legend.tsx";
import { useStore } from "../view.ts";
import { useFocus, useShown } from "./focus.ts";
import { windowIn } from "./RunChart.tsx";
import { Stack } from "./Stack.tsx";

/** A close-up has the episode's own length on each side, and at least this many readings. */
const CLOSE_STEPS = 36;
const KEY_HEIGHT = 16;
const LEAST_PANE = 90;

interface Props {
  evidence: Stretch;
  width: number;
  height: number;
}

/** A card's evidence in time: the readings round its item or episode, close up. */
export function StretchPlot(props: Props) {
  const { replies, queue } = useStore();
  const timeline = replies.timeline({});
  return timeline ? <CloseUp key={queue.current.value} {...props} timeline={timeline} /> : null;
}

function CloseUp({ timeline, evidence, width, height }: Props & { timeline: Timeline }) {
  const focus = useFocus(timeline);
  const shown = useShown(timeline, focus?.series ?? null);
  const [zoomed, setZoomed] = useState<Range>();
  if (!focus) return null;
  const names = evidence.columns.slice(
    0,
    Math.max(1, Math.floor((height - KEY_HEIGHT) / LEAST_PANE)),
  );
  return (
    <div class="ow-close-up">
      <Stack
        {...{ timeline, names, shown, focus, width }}
        height={height - KEY_HEIGHT}
        window={zoomed ?? surroundings(timeline, focus.found, 1, CLOSE_STEPS)}
        zoom={(range) => setZoomed(range && windowIn(timeline, range))}
      />
      <div class="ow-legend">
        {evidence.expected.items.length > 0 && (
          <Key look={evidence.expected.items.length > 1 ? "expected-line" : "expected"}>
            Expected
          </Key>
        )}
        {!!focus.episode?.columns.length && <span>Drag an end to rule on more or less</span>}
      </div>
    </div>
  );
}
