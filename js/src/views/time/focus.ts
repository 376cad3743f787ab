import { useMemo } from "preact/hooks";
import type { Range } from "../../plot/ruler.ts";
import { placesOf, type Run, runOf, seriesAt, takeTurns } from "../../plot/series.ts";
import type { Episode, Stretch, Timeline } from "../../protocol.ts";
import { useStore } from "../view.ts";

/** Where in time the queue's stop lies. */
export interface Focus {
  series: number;
  /** As it was found, and as the reviewer has left its ends. */
  found: Range;
  span: Range;
  /** Set if the stop is a whole episode. */
  episode?: Episode;
  evidence?: Stretch;
}

export function useFocus(timeline: Timeline): Focus | null {
  const { queue, replies, overview } = useStore();
  const item = queue.current.value;
  const places = placesOf(timeline, overview.size);
  if (item === null || places[item] < 0) return null;
  const timeOf = (each: number) => timeline.times[places[each]];
  const [pattern, stretch] = [queue.pattern.value, queue.stretch.value];
  const episode = replies.episodes({})?.find((each) => each.pattern === pattern);
  const found: Range = episode ? [episode.from, episode.to] : [timeOf(item), timeOf(item)];
  const card = replies.cards.get(item);
  const evidence = pattern < 0 ? card?.evidence : card?.pattern?.evidence;
  return {
    series: seriesAt(timeline, places[item]),
    found,
    span: stretch ? [timeOf(stretch[0]), timeOf(stretch[stretch.length - 1])] : found,
    episode,
    evidence: evidence?.kind === "stretch" ? evidence : undefined,
  };
}

/** The series to draw, and whether lines may join their readings. */
export interface Shown {
  runs: Run[];
  joined: boolean;
  /** Set if there are others, which are left out. */
  only: number | null;
}

/** `series` alone, unless it is null or the series take turns. */
export function useShown(timeline: Timeline, series: number | null): Shown {
  const apart = useMemo(() => timeline.names.length === 1 || takeTurns(timeline), [timeline]);
  const only = apart ? null : series;
  return useMemo(() => {
    const all = only === null ? [...timeline.names.keys()] : [only];
    const joined = timeline.joined && (apart || only !== null);
    return { runs: all.map((each) => runOf(timeline, each)), joined, only };
  }, [timeline, only]);
}
