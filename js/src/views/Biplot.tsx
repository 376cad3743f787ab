import { useMemo, useState } from "preact/hooks";
import { huesOf, strewn } from "../plot/hues.ts";
import type { Axis, Biplot as Components, Overview } from "../protocol.ts";
import { capitalised } from "../text.ts";
import { Button, Check, Empty, Field, Menu, Panel, Select, type Tabbed } from "./controls.tsx";
import { ColourKey, Key, Legend } from "./Legend.tsx";
import { PlotTools } from "./PlotTools.tsx";
import { Scatter } from "./Scatter.tsx";
import { TimeOffer } from "./time/RunChart.tsx";
import { useSize, useStore, useView } from "./view.ts";

const COMPONENTS = ["component:0", "component:1"];
const POSITION = "position:";
const [COLUMN, CATEGORY] = ["column:", "category:"];

export function Biplot({ heading }: Tabbed) {
  const view = useView();
  const { overview, replies, readOnly, link, screened } = view.store;
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [refit, setRefit] = useState(false);
  const choices = choicesOf(overview, readOnly);
  const names = usualAxes(overview, readOnly).map((usual, index) => {
    const wanted = view.axes.value[index];
    return choices.some((choice) => choice.name === wanted) ? wanted : usual;
  });
  const setAxes = (axes: string[]) => {
    view.axes.value = axes;
  };
  const needsBiplot = names.some((name) => COMPONENTS.includes(name));
  const biplot = needsBiplot && overview.columns.length > 0 ? replies.biplot(refit) : undefined;
  const [x, y] = [useAxis(names[0], 0, biplot), useAxis(names[1], 1, biplot)];
  const arrows = names.join() === COMPONENTS.join() ? biplot : undefined;

  const colourBy = view.colourBy.value.slice(COLUMN.length);
  const banding = view.colourBy.value ? replies.banding({ name: colourBy }) : undefined;
  const grey = view.palette.value.dot;
  const hues = useMemo(() => banding && huesOf(banding, grey), [banding, grey]);
  const hue = useMemo(
    () => banding && hues && ((item: number) => hues[banding.codes[item]]),
    [hues],
  );

  const pair = (pattern: RegExp) =>
    overview.axes.filter(({ label }) => pattern.test(label)).map(({ name }) => name);
  const presets: [string, string[]][] = [
    ["Principal components", overview.columns.length > 1 ? COMPONENTS : []],
    ["Embeddings", pair(/embedding/i)],
    ["Kurtosis directions", pair(/kurtosis/i).slice(0, 2)],
    ["Classical against robust distance", pair(/classical|robust/i)],
  ];
  const tools = (
    <>
      <PlotTools
        zoomed={Object.keys(view.zooms.value).length > 0}
        onReset={() => {
          view.zooms.value = {};
        }}
      />
      <Menu label="Axes">
        {!readOnly && <ColourChoice />}
        {["Across", "Up"].map((label, index) => (
          <Field key={label} label={label}>
            <Select
              {...{ label, choices }}
              value={names[index]}
              onChange={(name) => setAxes(names.with(index, name))}
            />
          </Field>
        ))}
        {!readOnly && (
          <Check checked={refit} disabled={!needsBiplot} onChange={setRefit}>
            Refit without the flagged {overview.noun}s
          </Check>
        )}
        <hr />
        {presets.map(
          ([label, axes]) =>
            axes.length === 2 && (
              <Button key={label} look="entry" onClick={() => setAxes(axes)}>
                {label}
              </Button>
            ),
        )}
      </Menu>
    </>
  );
  const legend = (
    <>
      {banding && hues && <ColourKey name={colourBy} {...{ banding, hues }} />}
      <Legend coloured={!!banding}>
        {!banding && screened.flaggedByLook.value.members.length > 0 && (
          <Key look="pattern">In a pattern</Key>
        )}
        <Key look="beyond" title="Axes follow the bulk; points beyond them sit at the edge">
          Off scale
        </Key>
      </Legend>
      <TimeOffer />
    </>
  );
  const column = names[1].match(/^(?:column|category):(.*)$/s)?.[1];
  const failed = link.error.value || (needsBiplot && !overview.columns.length);

  return (
    <Panel title="Biplot" area="biplot" heading={heading} tools={tools} footer={legend}>
      <div class="ow-fill" ref={ref}>
        {x && y && width > 0 ? (
          <Scatter {...{ x, y, width, height, arrows, hue, column }} />
        ) : (
          <Empty>{failed ? "These axes are not available." : "Working…"}</Empty>
        )}
      </div>
    </Panel>
  );
}

function ColourChoice() {
  const { colourBy, store } = useView();
  const columns = store.replies.fields({})?.columns ?? [];
  const choices = columns.map(({ name }) => ({ name: COLUMN + name, label: name }));
  return (
    <Field label="Colour">
      <Select
        label="Colour by"
        value={colourBy.value}
        choices={[{ name: "", label: "Flags only" }, ...choices]}
        onChange={(name) => {
          colourBy.value = name;
        }}
      />
    </Field>
  );
}

function choicesOf({ columns, categories, axes, noun }: Overview, readOnly: boolean) {
  const components = columns.length > 1 || readOnly ? COMPONENTS : [];
  return [
    ...components.map((name, index) => ({ name, label: `Principal component ${index + 1}` })),
    ...axes,
    // A report does not say where in the input its items lie.
    ...(readOnly ? [] : [{ name: POSITION, label: `Order of the ${noun}s` }]),
    ...columns.map(({ name }) => ({ name: COLUMN + name, label: name })),
    ...categories.map((name) => ({ name: CATEGORY + name, label: name })),
  ];
}

/** Components take two numeric columns. With fewer, the columns themselves are plotted. */
function usualAxes({ columns, categories }: Overview, readOnly: boolean): string[] {
  const [up, across = POSITION] = [
    ...columns.map(({ name }) => COLUMN + name),
    ...categories.map((name) => CATEGORY + name),
  ];
  return columns.length > 1 || readOnly || !up ? COMPONENTS : [across, up];
}

function useAxis(name: string, place: number, biplot: Components | undefined): Axis | undefined {
  const { replies, overview } = useStore();
  const after = (prefix: string) => (name.startsWith(prefix) ? name.slice(prefix.length) : null);
  const [columnName, category] = [after(COLUMN), after(CATEGORY)];
  const column = columnName === null ? undefined : replies.columns.get(columnName);
  const banding = category === null ? undefined : replies.banding({ name: category });
  const made = useMemo((): Axis | undefined => {
    // A scatter plot draws no fences, and so needs no room for them.
    if (column) return { ...column, domain: column.bulk };
    if (banding) return strewn(category ?? "", banding, place);
    if (name !== POSITION) return undefined;
    const values = new Float32Array(overview.size).map((_, item) => item);
    const sampled = overview.size < overview.total ? " in the sample" : "";
    const label = capitalised(overview.noun) + sampled;
    return { label, values, scale: null, centre: 0, domain: [0, Math.max(1, values.length - 1)] };
  }, [name, column, banding]);
  if (COMPONENTS.includes(name)) return name === COMPONENTS[0] ? biplot?.x : biplot?.y;
  return overview.axes.some((axis) => axis.name === name) ? replies.axis({ name }) : made;
}
