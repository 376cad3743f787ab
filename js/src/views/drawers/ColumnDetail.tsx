import { useState } from "preact/hooks";
import type { Overview, Rule } from "../../protocol.ts";
import { number, px, whole } from "../../text.ts";
import { Boxes } from "../Boxes.tsx";
import { troubleWords, worstFirst } from "../BoxPlots.tsx";
import { Button, Field } from "../controls.tsx";
import { RuleKind, RuleNumbers } from "../RuleControls.tsx";
import { Scroller } from "../Scroller.tsx";
import { useSize, useStore } from "../view.ts";
import { Histogram } from "./Histogram.tsx";
import { Table } from "./Table.tsx";

const USUAL_STEPS = [0, 0.5, 2.5, 10, 25, 50, 75, 90, 97.5, 99.5, 100];
const MOST_STEPS = 201;
const LANE_HEIGHT = 22;
const LANES_IN_VIEW = 7;
const MARGIN = 14;
const LABEL_WIDTH = 110;

type Props = Overview["columns"][number];

/** One column's histogram, box plots, quantiles and threshold. */
export function ColumnDetail(column: Props) {
  const { readOnly } = useStore();
  return (
    <div class="ow-drawer-body ow-column-detail">
      <Distribution {...column} />
      {!readOnly && <Quantiles {...column} />}
      <Threshold {...column} />
    </div>
  );
}

function Distribution({ name }: Props) {
  const { overview, replies } = useStore();
  const [ref, outer] = useSize<HTMLDivElement>();
  const column = replies.columns.get(name);
  const counts = replies.fences.get(name)?.counts;
  const labels = overview.groups > 1 ? replies.groups({})?.labels : undefined;
  const groups = worstFirst([...Array(overview.groups).keys()], counts);
  const left = labels ? LABEL_WIDTH : 0;
  const width = outer - left - MARGIN;
  const laneHeight = labels ? LANE_HEIGHT : 2 * LANE_HEIGHT;
  return (
    <div ref={ref}>
      <div style={{ marginLeft: px(left) }}>
        {column && width > 0 && <Histogram {...{ name, column, width }} />}
      </div>
      <div
        class="ow-lanes"
        style={{ height: px(Math.min(LANES_IN_VIEW, groups.length) * laneHeight) }}
      >
        <Scroller count={groups.length} lineHeight={laneHeight}>
          {({ lines }) => (
            <div class="ow-box-list">
              {labels &&
                lines.map((line) => (
                  <div class="ow-lane-name" key={line} style={{ width: px(left) }}>
                    <span title={labels[groups[line]]}>{labels[groups[line]]}</span>
                    <span class="ow-count" data-zero={!counts?.[groups[line]]}>
                      {whole(counts?.[groups[line]] ?? 0)}
                    </span>
                  </div>
                ))}
              <div class="ow-over" style={{ left: px(left) }}>
                <Boxes
                  blocks={[{ name, index: 0, groups: lines.map((line) => groups[line]) }]}
                  blockHeight={lines.length * laneHeight}
                  {...{ width, laneHeight }}
                />
              </div>
            </div>
          )}
        </Scroller>
      </div>
    </div>
  );
}

/** One number is an even step; several are the percentages themselves. */
function stepsFrom(text: string): number[] {
  const numbers = (text.match(/\d*\.?\d+/g) ?? []).map(Number).filter((step) => step <= 100);
  if (numbers.length > 1) return [...new Set(numbers)].sort((a, b) => a - b).slice(0, MOST_STEPS);
  if (!numbers[0]) return USUAL_STEPS;
  const step = Math.max(numbers[0], 100 / (MOST_STEPS - 1));
  return [...Array.from({ length: Math.ceil(100 / step) }, (_, index) => index * step), 100];
}

function Quantiles({ name, digits }: Props) {
  const { replies } = useStore();
  const [text, setText] = useState("");
  const steps = stepsFrom(text).toReversed();
  const values = replies.quantiles({ name, steps: steps.map((step) => step / 100) });
  const lines = steps.map((step, index) => [
    `${number(step)}%`,
    number(values?.[index] ?? Number.NaN, digits + 1),
  ]);
  return (
    <div class="ow-stack">
      <input
        type="text"
        aria-label="Quantile steps"
        placeholder="Steps in %"
        title="One number gives even steps; several give those percentages"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="ow-scrolling">
        <Table grid={{ columns: ["Quantile", "Value"], lines }} />
      </div>
    </div>
  );
}

function Threshold({ name, rule: own, outliers, digits }: Props) {
  const store = useStore();
  const { overview, canConfigure, replies } = store;
  const asked = store.screened.asked.value.ownRules;
  const rule = asked && Object.hasOwn(asked, name) ? asked[name] : own;
  const setRule = (next: Rule | null) => store.configure({ ownRules: { [name]: next } });
  const fences = overview.groups === 1 ? replies.fences.get(name) : undefined;
  const fence = (value: number) => (Number.isFinite(value) ? number(value, digits + 1) : "none");
  return (
    <div class="ow-stack">
      <b>{troubleWords(overview, outliers, own)}</b>
      {fences && <Field label="Upper fence">{fence(fences.upper[0])}</Field>}
      {fences && <Field label="Lower fence">{fence(fences.lower[0])}</Field>}
      {canConfigure && (
        <>
          <RuleKind oneColumn rule={rule} none="As the others" onChange={setRule} />
          {rule && <RuleNumbers rule={rule} onChange={setRule} />}
        </>
      )}
      {canConfigure && overview.switchable && (
        <Button look="outlined" onClick={() => store.configure({ columns: { [name]: false } })}>
          Ignore this column
        </Button>
      )}
    </div>
  );
}
