import { Ruler } from "../../plot/ruler.ts";
import type { Point } from "../../plot/shapes.ts";
import type { Relation, Span, Spread } from "../../protocol.ts";
import { elided, number, numberWithin } from "../../text.ts";

const LETTER = 5.8;
const [TOP, BOTTOM, RIGHT] = [20, 30, 8];
/** Room at each end of a scale, where a value that is beyond it is parked. */
const VERGE = 9;

interface Props<E> {
  evidence: E;
  width: number;
  height: number;
}

/** Fewer points than this are drawn larger. */
const SPARSE = 150;
/** In pixels: marks this near look like one, and a count needs this much room from the next. */
const [COINCIDE, COUNT_ROOM] = [2.5, 16];

const rulerOf = (axis: Span, from: number, to: number) =>
  new Ruler(axis, from, to, undefined, VERGE);
const placing = (ruler: Ruler) => (value: number) => ruler.at(ruler.centred(value));
const fitted = (text: string, room: number) => elided(text, Math.max(3, Math.floor(room / LETTER)));
const fittedTitle = ({ label, scale }: Span, room: number) =>
  scale
    ? `${fitted(label, room - 12 * LETTER)} (${scale.kind === "log" ? "log" : "root"} scale)`
    : fitted(label, room);

function worded(value: number, { scale, isTime, domain: [low, high] }: Span): string {
  if (isTime) return new Date(value).toISOString().split("T")[0];
  return scale ? number(value) : numberWithin(value, high - low);
}

/** An odd value's place, and the way in which it lies beyond the scale, if it does. */
interface Mark extends Point {
  beyond: Point;
}

const sideOf = (ruler: Ruler, value: number) => ruler.side(ruler.centred(value));

/** Diamonds, or triangles off the scale. Those that coincide are drawn once, with their number. */
function OddMarks({ marks, width }: { marks: Mark[]; width: number }) {
  const size = marks.length === 1 ? 6 : 4.5;
  const heaps: Mark[][] = [];
  for (const mark of marks) {
    const heap = heaps.find(([{ x, y }]) => Math.hypot(x - mark.x, y - mark.y) < COINCIDE);
    if (heap) heap.push(mark);
    else heaps.push([mark]);
  }
  const clear = ({ x, y }: Mark) =>
    heaps.filter(([other]) => Math.hypot(x - other.x, y - other.y) < COUNT_ROOM).length === 1;
  return heaps.map(({ 0: mark, length }, at) => {
    const { x, y, beyond } = mark;
    const turn = (Math.atan2(beyond.y, beyond.x) * 180) / Math.PI;
    const shape = beyond.x || beyond.y ? "M1 0-.8 .9v-1.8z" : "M0-1 1 0 0 1-1 0z";
    return (
      <g key={at} transform={`translate(${x} ${y})`}>
        <path class="ow-odd" d={shape} transform={`rotate(${turn}) scale(${size})`} />
        {length > 1 && clear(mark) && (
          <text
            class="ow-tag ow-odd-tag"
            x={Math.max(COUNT_ROOM, Math.min(width - COUNT_ROOM, x)) - x}
            y={-8}
            text-anchor="middle"
          >
            {`×${length}`}
          </text>
        )}
      </g>
    );
  });
}

function Across(props: { ruler: Ruler; left: number; right: number; y: number }) {
  const { ruler, left, right, y } = props;
  const room = (right - left) / (ruler.axis.levels?.length ?? 1) - 6;
  return (
    <>
      <line class="ow-base" x1={left} x2={right} y1={y} y2={y} />
      {ruler.ticks(70).map(({ pixel, text }) => {
        const words = fitted(text, room);
        const half = (words.length * LETTER) / 2;
        const x = Math.max(half, Math.min(right + RIGHT - half, pixel));
        return (
          <text key={pixel} x={x} y={y + 12} text-anchor="middle">
            {words}
          </text>
        );
      })}
      <text class="ow-name" x={(left + right) / 2} y={y + 26} text-anchor="middle">
        {fittedTitle(ruler.axis, right - left)}
      </text>
    </>
  );
}

/** Words beside a point, on the side that has more room. */
function Tag(props: { x: number; y: number; width: number; look: string; text: string }) {
  const { x, y, width, look, text } = props;
  const leftwards = x > width / 2;
  return (
    <text
      class={`ow-tag ${look}`}
      x={x + (leftwards ? -9 : 9)}
      y={y + 3.5}
      text-anchor={leftwards ? "end" : "start"}
    >
      {text}
    </text>
  );
}

/** The cell against the column that best predicts it, with the expected value marked. */
export function RelationPlot({ evidence, width, height }: Props<Relation>) {
  const { crowd, odd, expected } = evidence;
  const bottom = height - BOTTOM;
  const up = rulerOf(evidence.y, bottom, TOP);
  const marks = up.ticks(30);
  const left = 8 + LETTER * Math.max(0, ...marks.map(({ text }) => text.length));
  const across = rulerOf(evidence.x, left, width - RIGHT);
  const [x, y] = [placing(across), placing(up)];
  const single = odd.x.length === 1;
  const here = { x: x(odd.x[0]), y: y(odd.y[0]) };
  const there = expected && { x: x(expected.x), y: y(expected.y) };
  // Two tags at one height would overlap, so the expected one gives way.
  const gap = there ? there.y - here.y : 0;
  const nudge = Math.abs(gap) < 13 ? (here.y > (TOP + bottom) / 2 ? -13 : 13) - gap : 0;
  return (
    <svg
      {...{ width, height }}
      role="img"
      aria-label={`${evidence.y.label} against ${evidence.x.label}`}
    >
      <text class="ow-name" x={0} y={10}>
        {fittedTitle(evidence.y, width)}
      </text>
      {marks.map(({ pixel, text }) => (
        <g key={pixel}>
          <line x1={left} x2={width - RIGHT} y1={pixel} y2={pixel} />
          <text x={left - 4} y={pixel + 3} text-anchor="end">
            {text}
          </text>
        </g>
      ))}
      <Across ruler={across} left={left} right={width - RIGHT} y={bottom} />
      <path
        class="ow-crowd"
        stroke-width={crowd.x.length < SPARSE ? 5 : 3}
        d={Array.from(
          crowd.x,
          (value, at) => `M${x(value).toFixed(1)} ${y(crowd.y[at]).toFixed(1)}h0`,
        ).join("")}
      />
      {there && <line class="ow-leap" x1={here.x} y1={here.y} x2={there.x} y2={there.y} />}
      {there && <circle class="ow-expected" cx={there.x} cy={there.y} r={4.5} />}
      <OddMarks
        width={width}
        marks={Array.from(odd.x, (value, at) => ({
          x: x(value),
          y: y(odd.y[at]),
          beyond: { x: sideOf(across, value), y: -sideOf(up, odd.y[at]) },
        }))}
      />
      {single && (
        <Tag {...here} width={width} look="ow-odd-tag" text={worded(odd.y[0], evidence.y)} />
      )}
      {there && (
        <Tag
          x={there.x}
          y={there.y + nudge}
          width={width}
          look="ow-expected-tag"
          text={`expected ${worded(expected.y, evidence.y)}`}
        />
      )}
    </svg>
  );
}

/** The column's histogram, with the odd values under it. */
export function SpreadPlot({ evidence, width, height }: Props<Spread>) {
  const { counts, odd, expected } = evidence;
  const [bottom, across] = [height - BOTTOM, rulerOf(evidence.x, 0, width - RIGHT)];
  const x = placing(across);
  const [step, most] = [(across.end - across.start) / counts.length, Math.max(1, ...counts)];
  const flag = (value: number, top: number, look: string, text: string) => (
    <>
      <line class={`ow-leap ${look}`} x1={x(value)} x2={x(value)} y1={top} y2={bottom} />
      <Tag x={x(value)} y={top} {...{ width, text }} look={`${look}-tag`} />
    </>
  );
  return (
    <svg {...{ width, height }} role="img" aria-label={`Histogram of ${evidence.x.label}`}>
      {Array.from(counts, (count, at) => {
        const tall = count && Math.max(1.5, ((bottom - 32) * count) / most);
        return (
          <rect
            key={at}
            x={across.start + at * step}
            y={bottom - tall}
            width={step - 1}
            height={tall}
            rx={1}
          />
        );
      })}
      <Across ruler={across} left={0} right={width - RIGHT} y={bottom} />
      {expected !== null &&
        flag(expected, 8, "ow-expected", `expected ${worded(expected, evidence.x)}`)}
      {expected !== null && <circle class="ow-expected" cx={x(expected)} cy={8} r={4.5} />}
      {odd.length === 1 && flag(odd[0], 23, "ow-odd", worded(odd[0], evidence.x))}
      <OddMarks
        width={width}
        marks={Array.from(odd, (value) => ({
          x: x(value),
          y: odd.length === 1 ? 23 : bottom - 6,
          beyond: { x: sideOf(across, value), y: 0 },
        }))}
      />
    </svg>
  );
}
