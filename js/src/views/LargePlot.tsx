import { Biplot } from "./Biplot.tsx";
import { CellMap } from "./CellMap.tsx";
import { Tabs } from "./controls.tsx";
import { RunChart } from "./time/RunChart.tsx";
import { type Stage, useView } from "./view.ts";

const PLOTS = { "Run chart": RunChart, Biplot, Cells: CellMap };

/** The plots that take turns beside the queue. The first that this data allows comes up. */
export function LargePlot() {
  const view = useView();
  const { overview, readOnly } = view.store;
  const hasNumbers = overview.columns.length > 0;
  const allowed: Record<Stage, boolean> = {
    "Run chart": hasNumbers && overview.time !== null,
    Biplot: true,
    // A report does not say where in the input its rows lie, and pictures have no cells.
    Cells: !readOnly && overview.columnNoun === "column",
  };
  const stages = (Object.keys(PLOTS) as Stage[]).filter((stage) => allowed[stage]);
  const chosen = stages.find((stage) => stage === view.stage.value) ?? stages[0];
  const choose = (stage: Stage) => {
    view.stage.value = stage;
  };
  const Shown = PLOTS[chosen];
  return (
    <Shown
      heading={<Tabs tabs={stages.map((stage) => [stage])} {...{ chosen }} onChoose={choose} />}
    />
  );
}
