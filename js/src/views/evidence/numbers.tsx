import { format } from "d3-format";
import { scaleLinear } from "d3-scale";
import type { Relation, Scale, Spread } from "../../protocol.ts";
import { numberWithin } from "../../text.ts";

const LETTER = 5.8;
const [TOP, BOTTOM, RIGHT] = [20, 30, 8];
/** Room at each end of a scale, where a value that is beyond it is parked. */
const VERGE = 9;

interface Props<E> {
  evidence: E;
  width: number;
  height: number;
}

function place({ range: [low, high] }: Scale, from: number, to: number) {
  const verge = Math.sign(to - from) * VERGE;
  const scale = scaleLinear([low, high], [from + verge, to - verge]);
  return (value: number) =>
    value < low ? from + verge / 3 : value > high ? to - verge / 3 : scale(value);
}

function fitted(text: string, room: number): string {
  const most = Math.max(3, Math.floor(room / LETTER));
  const half = Math.floor((most - 1) / 2);
  return text.length <= most ? text : `${text.slice(0, most - 1 - half)}…${text.slice(-half)}`;
}

function ticksOf({ range, levels }: Scale, length: number, spacing: number): [number, string][] {
  if (levels) return levels.map((level, at) => [at, fitted(level, length / levels.length - 4)]);
  const [scale, count] = [scaleLinear().domain(range), Math.max(2, length / spacing)];
  const size = Math.max(...range.map(Math.abs));
  const large = size >= 1e5 && size < 1e3 * (range[1] - range[0]);
  const words = large ? format("~s") : scale.tickFormat(count);
  return scale.ticks(count).map((tick) => [tick, tick === 0 ? "0" : words(tick)]);
}

const worded = (value: number, { range: [low, high] }: Scale) => numberWithin(value, high - low);

function Diamond({ x, y, size }: { x: number; y: number; size: number }) {
  return (
    <path class="ow-odd" d={`M${x} ${y - size}l${size} ${size}-${size} ${size}-${size}-${size}z`} />
  );
}

function Across(props: {
  scale: Scale;
  at(value: number): number;
  left: number;
  right: number;
  y: number;
}) {
  const { scale, at, left, right, y } = props;
  return (
    <>
      <line class="ow-base" x1={left} x2={right} y1={y} y2={y} />
      {ticksOf(scale, right - left, 70).map(([tick, text]) => {
        const half = (text.length * LETTER) / 2;
        const x = Math.max(half, Math.min(right + RIGHT - half, at(tick)));
        return (
          <text key={tick} x={x} y={y + 12} text-anchor="middle">
            {text}
          </text>
        );
      })}
      <text class="ow-name" x={(left + right) / 2} y={y + 26} text-anchor="middle">
        {fitted(scale.label, right - left)}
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
  const marks = ticksOf(evidence.y, bottom - TOP, 30);
  const left = 6 + LETTER * Math.max(...marks.map(([, text]) => text.length));
  const [x, y] = [place(evidence.x, left, width - RIGHT), place(evidence.y, bottom, TOP)];
  const single = odd.x.length === 1;
  const here = { x: x(odd.x[0]), y: y(odd.y[0]) };
  const there = expected && { x: x(expected.x), y: y(expected.y) };
  // Two tags at one height would overlap, so the expected one gives way.
  const gap = there ? there.y - here.y : 0;
  const nudge = Math.abs(gap) < 13 ? (here.y > (TOP + bottom) / 2 ? -13 : 13) - gap : 0;
  const moved = expected && evidence.x.levels && expected.x !== odd.x[0];
  return (
    <svg
      {...{ width, height }}
      role="img"
      aria-label={`${evidence.y.label} against ${evidence.x.label}`}
    >
      <text class="ow-name" x={0} y={10}>
        {fitted(evidence.y.label, width)}
      </text>
      {marks.map(([tick, text]) => (
        <g key={tick}>
          <line x1={left} x2={width - RIGHT} y1={y(tick)} y2={y(tick)} />
          <text x={left - 4} y={y(tick) + 3} text-anchor="end">
            {text}
          </text>
        </g>
      ))}
      <Across scale={evidence.x} at={x} left={left} right={width - RIGHT} y={bottom} />
      <path
        class="ow-crowd"
        d={Array.from(
          crowd.x,
          (across, at) => `M${x(across).toFixed(1)} ${y(crowd.y[at]).toFixed(1)}h0`,
        ).join("")}
      />
      {there && <line class="ow-leap" x1={here.x} y1={here.y} x2={there.x} y2={there.y} />}
      {there && <circle class="ow-expected" cx={there.x} cy={there.y} r={4.5} />}
      {Array.from(odd.x, (across, at) => (
        <Diamond key={at} x={x(across)} y={y(odd.y[at])} size={single ? 6 : 3.6} />
      ))}
      {single && (
        <Tag {...here} width={width} look="ow-odd-tag" text={worded(odd.y[0], evidence.y)} />
      )}
      {there && (
        <Tag
          x={there.x}
          y={there.y + nudge}
          width={width}
          look="ow-expected-tag"
          text={moved ? "expected" : `expected ${worded(expected.y, evidence.y)}`}
        />
      )}
    </svg>
  );
}

/** The column's histogram, with the odd values under it. */
export function SpreadPlot({ evidence, width, height }: Props<Spread>) {
  const { counts, odd, expected } = evidence;
  const [bottom, [low, high]] = [height - BOTTOM, evidence.x.range];
  const x = place(evidence.x, 0, width - RIGHT);
  const [step, most] = [(x(high) - x(low)) / counts.length, Math.max(1, ...counts)];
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
            x={x(low) + at * step}
            y={bottom - tall}
            width={step - 1}
            height={tall}
            rx={1}
          />
        );
      })}
      <Across scale={evidence.x} at={x} left={0} right={width - RIGHT} y={bottom} />
      {expected !== null &&
        flag(expected, 8, "ow-expected", `expected ${worded(expected, evidence.x)}`)}
      {expected !== null && <circle class="ow-expected" cx={x(expected)} cy={8} r={4.5} />}
      {odd.length === 1 && flag(odd[0], 23, "ow-odd", worded(odd[0], evidence.x))}
      {Array.from(odd, (value, at) => (
        <Diamond
          key={at}
          x={x(value)}
          y={odd.length === 1 ? 23 : bottom - 6}
          size={odd.length === 1 ? 6 : 4}
        />
      ))}
    </svg>
  );
}
