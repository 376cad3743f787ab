import type { Evidence } from "../../protocol.ts";
import { ClassNeighbours, CopiesSideBySide } from "../pictures/related.tsx";
import { StretchPlot } from "../time/StretchPlot.tsx";
import { useSize } from "../view.ts";
import { LevelBars } from "./LevelBars.tsx";
import { RelationPlot, SpreadPlot } from "./numbers.tsx";
import { RepeatedRows } from "./RepeatedRows.tsx";

/** What shows a card's finding. Each kind of evidence has a drawing of its own. */
export function EvidencePlot({ evidence }: { evidence: Evidence }) {
  const [ref, width, height] = useSize<HTMLElement>();
  const drawing = () => {
    switch (evidence.kind) {
      case "relation":
        return <RelationPlot {...{ evidence, width, height }} />;
      case "spread":
        return <SpreadPlot {...{ evidence, width, height }} />;
      case "stretch":
        return <StretchPlot {...{ evidence, width, height }} />;
      case "copies":
        return <CopiesSideBySide evidence={evidence} />;
      case "rows":
        return <RepeatedRows evidence={evidence} />;
      case "classes":
        return <ClassNeighbours evidence={evidence} />;
      case "levels":
        return <LevelBars evidence={evidence} />;
    }
  };
  const lines = evidence.kind === "levels" ? evidence.levels.length : undefined;
  return (
    <>
      <figure
        class="ow-evidence"
        data-kind={evidence.kind}
        aria-label="Evidence"
        style={{ "--lines": lines }}
        ref={ref}
      >
        {width > 0 && drawing()}
      </figure>
      {"note" in evidence && evidence.note && <div class="ow-facts">{evidence.note}</div>}
    </>
  );
}
