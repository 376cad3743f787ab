import { useRef, useState } from "preact/hooks";
import type { Range } from "../../plot/ruler.ts";
import { surroundings } from "../../plot/series.ts";
import type { Timeline } from "../../protocol.ts";
import { Button, Check, Empty, Field, Menu, Panel, Select, type Tabbed } from "../controls.tsx";
import { Key, Legend } from "../Legend.tsx";
import { PlotTools } from "../PlotTools.tsx";
import { useSize, useView } from "../view.ts";
import { useFocus, useShown } from "./focus.ts";
import { OVERVIEW_HEIGHT, Overview } from "./Overview.tsx";
import { Stack } from "./Stack.tsx";

/** The window round a stop has this many of its lengths on each side, and at least these readings. */
const WIDE_MARGIN = 4;
const WIDE_STEPS = 400;
const FEWEST_STEPS = 4;
const LEAST_PANE = 56;
const MOST_FOLLOWED = 4;
const [FOLLOW, ALL] = ["follow", "all"];

/** A window within the timeline, and wide enough to hold a few readings. None if it holds them all. */
export function windowIn({ domain, step }: Timeline, [a, b]: Range): Range | undefined {
  const more = Math.max(0, FEWEST_STEPS * step - Math.abs(a - b)) / 2;
  const low = Math.max(domain[0], Math.min(a, b) - more);
  const high = Math.min(domain[1], Math.max(a, b) + more);
  return low < high && high - low < domain[1] - domain[0] ? [low, high] : undefined;
}

/** Screens the table as a time series, where one column is plainly its axis. */
export function TimeOffer() {
  const { store, stage } = useView();
  const time = store.overview.timeCandidate;
  if (time === null || !store.canConfigure) return null;
  const accept = () => {
    stage.value = "Run chart";
    store.configure({ time });
  };
  return (
    <div class="ow-time-offer">
      <Button
        look="outlined"
        icon="pulse"
        title="Judge each reading by its neighbours in time and by its season"
        onClick={accept}
      >
        Screen as a time series, by {[time].flat().join(" and ")}
      </Button>
    </div>
  );
}

export function RunChart({ heading }: Tabbed) {
  const timeline = useView().store.replies.timeline({});
  if (timeline?.items.length) return <Chart {...{ heading, timeline }} />;
  return (
    <Panel title="Run chart" area="run" heading={heading}>
      <Empty>{timeline ? "No row has a time." : "Working…"}</Empty>
    </Panel>
  );
}

/** The columns of the queue's stop against time, round that stop until the reviewer looks elsewhere. */
function Chart({ heading, timeline }: Tabbed & { timeline: Timeline }) {
  const view = useView();
  const { overview, queue, selection, replies, worstColumns, canConfigure } = view.store;
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [ticked, setTicked] = useState<string[]>([]);
  const [series, setSeries] = useState(FOLLOW);
  const [follows, setFollows] = useState(true);
  /** The reviewer's own window, and the stop at which it was set. */
  const [own, setOwn] = useState<{ stop: string; window?: Range }>();
  const focus = useFocus(timeline);
  const stopNow = () => `${queue.current.value} ${queue.pattern.value}`;
  const stop = stopNow();
  const all = worstColumns.value.map(({ name }) => name);

  const followed = useRef({
    names: all.slice(0, 1),
    series: 0,
    window: undefined as Range | undefined,
  });
  // A brush moves the queue, and the plot must not then change under the pointer.
  const [mask, dragging] = [selection.mask.value, selection.dragging.value];
  const brush = useRef({ mask, dragging, stop: "" });
  if (mask !== brush.current.mask || dragging !== brush.current.dragging) {
    const byBrush =
      dragging || brush.current.dragging || (mask && selection.origin.value === "plot");
    brush.current = { mask, dragging, stop: byBrush ? stop : "" };
  }
  const brushed = brush.current.stop === stop;
  const current = queue.current.value;
  const card = current === null ? undefined : replies.cards.get(current);
  if (focus && card && follows && !brushed && replies.episodes({})) {
    const blamed = focus.evidence?.columns ?? card.shares.slice(0, 1).map(({ column }) => column);
    const involved = blamed.filter((name) => all.includes(name)).slice(0, MOST_FOLLOWED);
    followed.current = {
      names: involved.length ? involved : followed.current.names,
      series: focus.series,
      window:
        own?.stop === stop
          ? own.window
          : surroundings(timeline, focus.found, WIDE_MARGIN, WIDE_STEPS),
    };
  }
  const { window } = followed.current;
  const zoom = (range?: Range) => {
    followed.current.window = range && windowIn(timeline, range);
    setOwn({ stop: stopNow(), window: followed.current.window });
  };

  const wanted = [ticked, followed.current.names, all.slice(0, 1)]
    .map((some) => some.filter((name) => all.includes(name)))
    .find((some) => some.length > 0) as string[];
  const room = Math.max(1, Math.floor((height - OVERVIEW_HEIGHT) / LEAST_PANE));
  const names = wanted.slice(0, room);
  // Readings that no line joins gain nothing by being shown apart.
  const usual = timeline.joined ? followed.current.series : null;
  const only = series === FOLLOW ? usual : series === ALL ? null : Number(series);
  const shown = useShown(timeline, only === null || only < timeline.names.length ? only : usual);
  const first = replies.columns.get(names[0]);

  const tools = (
    <>
      <PlotTools zoomed={!!window} onReset={() => zoom()} />
      <Menu label="Show">
        <Check checked={follows} onChange={setFollows}>
          Follow the review
        </Check>
        {timeline.names.length > 1 && (
          <Field label="Series">
            <Select
              label="Series"
              value={series}
              onChange={setSeries}
              choices={[
                { name: FOLLOW, label: "As the review goes" },
                { name: ALL, label: "All at once" },
                ...timeline.names.map((label, place) => ({ name: String(place), label })),
              ]}
            />
          </Field>
        )}
        <hr />
        {ticked.length > 0 && (
          <Button look="entry" onClick={() => setTicked([])}>
            Back to the columns under review
          </Button>
        )}
        <div class="ow-column-ticks">
          {overview.columns.map(({ name }) => (
            <Check
              key={name}
              checked={names.includes(name)}
              onChange={(on) =>
                setTicked(
                  on ? [...names, name].slice(-room) : names.filter((other) => other !== name),
                )
              }
            >
              {name}
            </Check>
          ))}
        </div>
        {canConfigure && (
          <>
            <hr />
            <Button look="entry" onClick={() => view.store.configure({ time: null })}>
              Screen without regard to time
            </Button>
          </>
        )}
      </Menu>
    </>
  );
  const legend = (
    <Legend>
      {shown.joined && names.some((name) => replies.bands.get(name)) && (
        <Key look="band">Expected</Key>
      )}
      {!!replies.episodes({})?.length && <Key look="episode">Episode</Key>}
    </Legend>
  );

  return (
    <Panel title="Run chart" area="run" heading={heading} tools={tools} footer={legend}>
      <div class="ow-fill ow-run-chart" ref={ref}>
        {width > 0 && (
          <Stack
            {...{ timeline, names, shown, focus, window, width, zoom }}
            height={height - OVERVIEW_HEIGHT}
          />
        )}
        {width > 0 && first && (
          <Overview {...{ timeline, shown, window, width, zoom }} column={first} />
        )}
      </div>
    </Panel>
  );
}
