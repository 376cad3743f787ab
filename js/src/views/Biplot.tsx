import { useMemo, useState } from "preact/hooks";
import { drawLoadings } from "../plot/loadings.ts";
import { type Axis, type Column, State } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { Button, Check, Empty, Field, Menu, Panel, Select, type Tabbed } from "./controls.tsx";
import { Scatter } from "./Scatter.tsx";
import { FlagMark, StateMark } from "./symbols.tsx";
import { type Tool, useSize, useView } from "./view.ts";

const TOOLS: [Tool, string][] = [
  ["rectangle", "Select with a rectangle (Shift adds, Alt subtracts)"],
  ["lasso", "Select with a lasso"],
  ["zoom", "Zoom to a rectangle (or Ctrl and the wheel)"],
];
const COMPONENTS = ["component:0", "component:1"];

export function Biplot({ heading }: Tabbed) {
  const view = useView();
  const { overview, replies, readOnly, verdicts } = view.store;
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [wanted, setWanted] = useState(COMPONENTS);
  const [refit, setRefit] = useState(false);
  const choices = [
    ...COMPONENTS.map((name, index) => ({ name, label: `Principal component ${index + 1}` })),
    ...overview.axes,
    ...overview.columns.map(({ name }) => ({ name: `column:${name}`, label: name })),
  ];
  const names = wanted.map((name, index) =>
    choices.some((choice) => choice.name === name) ? name : COMPONENTS[index],
  );
  const needsBiplot = names.some((name) => COMPONENTS.includes(name));
  const biplot = needsBiplot && overview.columns.length > 0 ? replies.biplot(refit) : undefined;
  const [across, up] = names.map((name) => {
    if (COMPONENTS.includes(name)) return name === COMPONENTS[0] ? biplot?.x : biplot?.y;
    const column = name.match(/^column:(.*)$/s)?.[1];
    return column === undefined ? replies.axis({ name }) : replies.columns.get(column);
  });
  const [x, y] = [useBulk(across), useBulk(up)];
  const arrows = names.join() === COMPONENTS.join() ? biplot : undefined;
  const palette = view.palette.value;
  const pair = (pattern: RegExp) =>
    overview.axes.filter(({ label }) => pattern.test(label)).map(({ name }) => name);
  const presets: [string, string[]][] = [
    ["Principal components", COMPONENTS],
    ["Embeddings", pair(/embedding/i)],
    ["Kurtosis directions", pair(/kurtosis/i).slice(0, 2)],
    ["Classical against robust distance", pair(/classical|robust/i)],
  ];

  const tools = (
    <>
      <div class="ow-tools">
        {TOOLS.map(([tool, title]) => (
          <Button
            key={tool}
            icon={tool}
            title={title}
            pressed={view.tool.value === tool}
            onClick={() => {
              view.tool.value = tool;
            }}
          />
        ))}
        <Button
          icon="reset"
          title="Reset the zoom"
          disabled={Object.keys(view.zooms.value).length === 0}
          onClick={() => {
            view.zooms.value = {};
          }}
        />
      </div>
      <Menu label="Axes">
        {presets.map(
          ([label, axes]) =>
            axes.length === 2 && (
              <Button key={label} look="entry" onClick={() => setWanted(axes)}>
                {label}
              </Button>
            ),
        )}
        <hr />
        {["Across", "Up"].map((label, index) => (
          <Field key={label} label={label}>
            <Select
              {...{ label, choices }}
              value={names[index]}
              onChange={(name) => setWanted(names.with(index, name))}
            />
          </Field>
        ))}
        {!readOnly && (
          <Check checked={refit} disabled={!needsBiplot} onChange={setRefit}>
            Refit without the flagged {overview.noun}s
          </Check>
        )}
      </Menu>
    </>
  );

  const review = verdicts.review.value;
  const legend = (
    <div class="ow-legend">
      <FlagMark flag={Flag.strong} worded />
      <FlagMark flag={Flag.flagged} worded />
      <span class="ow-mark" title="Axes follow the bulk; points beyond them sit at the edge">
        <i class="ow-beyond" /> Off scale
      </span>
      {!!review?.outliers && <StateMark state={State.outlier} worded />}
      {!!review?.normal && <StateMark state={State.normal} worded />}
      <span class="ow-mark">
        <i class="ow-ring" /> Current
      </span>
    </div>
  );

  return (
    <Panel title="Biplot" area="biplot" heading={heading} tools={tools} footer={legend}>
      <div class="ow-fill" ref={ref}>
        {x && y && width > 0 ? (
          <Scatter
            name="biplot"
            {...{ x, y, width, height }}
            over={(ctx, plane) => arrows && drawLoadings(ctx, plane, arrows, palette)}
          />
        ) : (
          <Empty>
            {view.store.link.error.value || !overview.columns.length
              ? "These axes are not available."
              : "Working…"}
          </Empty>
        )}
      </div>
    </Panel>
  );
}

/** A column's axis without the room for its fences, which a scatter plot does not draw. */
function useBulk(axis: Axis | Column | undefined): Axis | undefined {
  return useMemo(() => (axis && "bulk" in axis ? { ...axis, domain: axis.bulk } : axis), [axis]);
}
