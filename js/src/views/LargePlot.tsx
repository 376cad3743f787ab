import type { Stage } from "../protocol.ts";
import { Biplot } from "./Biplot.tsx";
import { CellMap } from "./CellMap.tsx";
import { Tabs } from "./controls.tsx";
import { RunChart } from "./time/RunChart.tsx";
import { useView } from "./view.ts";

const PLOTS = { "Run chart": RunChart, Biplot, Cells: CellMap };

/** The plots that take turns beside the queue. */
export function LargePlot() {
  const view = useView();
  const stages = view.store.overview.plots;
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
