import { useMemo } from "preact/hooks";
import type { Range } from "../../plot/ruler.ts";
import type { Timeline } from "../../protocol.ts";
import { px } from "../../text.ts";
import { useStore } from "../view.ts";
import { Ends } from "./Ends.tsx";
import type { Focus, Shown } from "./focus.ts";
import { MARGIN, Pane, timeRuler } from "./Pane.tsx";

interface Props {
  timeline: Timeline;
  names: string[];
  shown: Shown;
  focus: Focus | null;
  window: Range | undefined;
  width: number;
  height: number;
  zoom(range?: Range): void;
}

/** Columns one under another over the same window, with the current episode's ends across them. */
export function Stack({ timeline, names, shown, focus, window, width, height, zoom }: Props) {
  const { replies, readOnly } = useStore();
  const x = useMemo(
    () => timeRuler(timeline, width, window),
    [timeline, width, window?.[0], window?.[1]],
  );
  const each = Math.floor((height - MARGIN.times) / names.length);
  const inView = focus && (shown.only === null || shown.only === focus.series) ? focus : null;
  return (
    <div class="ow-stack-of-panes" style={{ height: px(height) }}>
      {names.map((name, place) => {
        const column = replies.columns.get(name);
        const last = place === names.length - 1;
        const size = { width, height: each + (last ? MARGIN.times : 0) };
        if (!column) return <div key={name} style={{ height: px(size.height) }} />;
        return (
          <Pane
            key={name}
            focus={inView}
            {...{ timeline, column, shown, x, last, zoom, ...size }}
          />
        );
      })}
      {inView?.episode && !readOnly && <Ends {...{ timeline, x }} focus={inView} />}
    </div>
  );
}
