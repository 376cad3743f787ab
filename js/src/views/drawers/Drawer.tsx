import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, Panel } from "../controls.tsx";
import { useView } from "../view.ts";
import { ColumnDetail } from "./ColumnDetail.tsx";
import { MethodComparison } from "./MethodComparison.tsx";
import { PythonLine } from "./PythonLine.tsx";
import { RepairPreview } from "./RepairPreview.tsx";
import { ReviewProgress } from "./ReviewProgress.tsx";

const DRAWERS = {
  comparison: ["Method comparison", MethodComparison],
  progress: ["Progress", ReviewProgress],
  repair: ["Repair preview", RepairPreview],
  python: ["Python line", PythonLine],
} as const;

/** The one extra panel that is open, if any. */
export function Drawer() {
  const view = useView();
  const drawer = view.drawer.value;
  const column = view.openColumn.value;
  const mark = useRef<HTMLElement>(null);
  // On a narrow page it may open below the fold.
  useLayoutEffect(() => {
    mark.current?.closest("section")?.scrollIntoView({ block: "nearest" });
  }, [drawer]);
  const panel = (title: string, heading: string, body: ComponentChildren) => (
    <Panel
      {...{ title, heading }}
      area="drawer"
      tools={
        <Button
          icon="cross"
          title="Close"
          onClick={() => {
            view.drawer.value = null;
          }}
        />
      }
    >
      <i ref={mark} />
      {body}
    </Panel>
  );
  if (column) return panel("Column detail", column.name, <ColumnDetail {...column} />);
  if (typeof drawer !== "string") return null;
  const [title, Body] = DRAWERS[drawer];
  return panel(title, title, <Body />);
}
