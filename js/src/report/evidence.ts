/** A card's evidence on a number, made from the points that the report's plots hold anyway. */

import { back, forward } from "../plot/scale.ts";
import type { Column, Relation, Span, Spread } from "../protocol.ts";
import type { Embedded } from "./embedded.ts";

/** As in `outlier_widget/views/evidence.py`. */
const [CROWD, MOST_ODD, BINS, WILD_ROOM] = [700, 60, 36, 0.4];
/** A group with fewer points than this has none of its own in the report. */
const LEAST_CROWD = 10;

const inUnits = ({ scale, centre, values }: Column, items: number[]) =>
  Float64Array.from(items, (item) => back(scale, values[item] + centre));

/** The range of the crowd and the marked values, less any that the column's own plot parks. */
function spanOf(column: Column, crowd: number[], marked: number[]): Span {
  const { label, scale, centre, bulk, values } = column;
  const odd = marked.map((value) => forward(scale, value) - centre);
  const near = [...crowd.map((item) => values[item]), ...odd].filter(
    (value) => value >= bulk[0] && value <= bulk[1],
  );
  const [least, most] = [Math.min(...near), Math.max(...near)];
  const [low, high] = least < most ? [least, most] : bulk;
  const room = (wild: boolean) => (wild ? WILD_ROOM * (high - low) : 0);
  const domain: Span["domain"] = [
    low - room(odd.some((value) => value < low)),
    high + room(odd.some((value) => value > high)),
  ];
  return { label, scale, centre, domain };
}

/** `items` are an item, or the members of a pattern. */
export function numberEvidence(
  data: Embedded,
  name: string | null,
  items: number[],
  expected: number | null,
): Relation | Spread | null {
  const placeOf = (wanted: string | null) => data.columns.findIndex((c) => c.label === wanted);
  const place = placeOf(name);
  if (name === null || place < 0) return null;
  const exact = (at: number, some: number[]) =>
    some.map((item) => data.values[item * data.columns.length + at]);
  const known = (column: Column, some: number[]) =>
    some.filter((item) => !Number.isNaN(column.values[item]));
  const { codes } = data.groups;
  const [own, mixed] = [new Set(items), items.some((item) => codes[item] !== codes[items[0]])];
  const peers = [...codes.keys()].filter(
    (item) => !own.has(item) && (mixed || codes[item] === codes[items[0]]),
  );
  const up = data.columns[place];
  const [crowd, odd] = [known(up, peers), known(up, items).slice(0, MOST_ODD)];
  if (crowd.length < LEAST_CROWD || !odd.length) return null;
  const marked = [...exact(place, odd), ...(expected === null ? [] : [expected])];
  const noteOn = ({ length }: number[]) =>
    length < items.length ? `${length} of the ${items.length} are drawn.` : "";

  const other = placeOf(data.predictors[name]);
  const across = data.columns[other];
  const [paired, drawn] = [crowd, odd].map((some) => (across ? known(across, some) : []));
  if (paired.length >= LEAST_CROWD && 2 * drawn.length > odd.length) {
    const some = paired.filter((_, at) => at % Math.ceil(paired.length / CROWD) === 0);
    const [x, y] = [exact(other, drawn), exact(place, drawn)];
    return {
      kind: "relation",
      x: spanOf(across, some, x),
      y: spanOf(up, some, marked),
      crowd: { x: inUnits(across, some), y: inUnits(up, some) },
      odd: { x: Float64Array.from(x), y: Float64Array.from(y) },
      expected: expected === null ? null : { x: x[0], y: expected },
      note: noteOn(drawn),
    };
  }
  const x = spanOf(up, crowd, marked);
  const [[low, high], counts] = [x.domain, new Uint32Array(BINS)];
  for (const item of crowd) {
    const bin = Math.floor((BINS * (up.values[item] - low)) / (high - low));
    if (bin <= BINS) counts[Math.min(bin, BINS - 1)] += 1;
  }
  const marks = { odd: Float64Array.from(exact(place, odd)), expected, note: noteOn(odd) };
  return { kind: "spread", x, counts, ...marks };
}
