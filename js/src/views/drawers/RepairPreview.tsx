import { useState } from "preact/hooks";
import { Button, Empty } from "../controls.tsx";
import { exportCleaned } from "../ExportMenu.tsx";
import { useStore } from "../view.ts";
import { Code } from "./PythonLine.tsx";
import { Table } from "./Table.tsx";

/** What `cleaned()` would do to each column. Nothing here changes the data. */
export function RepairPreview() {
  const store = useStore();
  const { overview, verdicts, replies } = store;
  const [how, setHow] = useState("drop");
  const grid = replies.preview({ how });
  return (
    <div class="ow-drawer-body ow-repair">
      <div class="ow-stack">
        {overview.repairs.map(({ name, label }) => (
          <label key={name} class="ow-check">
            <input type="radio" checked={name === how} onChange={() => setHow(name)} />
            {label}
          </label>
        ))}
        <Button look="outlined" icon="download" onClick={() => exportCleaned(store, how)}>
          Export this cleaned data
        </Button>
        {!store.standalone && (
          <Code text={`w.review.cleaned(${how === "drop" ? "" : `"${how}"`})`} />
        )}
        <span class="ow-muted">A copy, with your corrections. The original is never changed.</span>
        <Button
          look="outlined"
          disabled={!verdicts.review.value?.reviewed || !store.canConfigure}
          title="Leaves confirmed outliers out of the fits, and stops flagging accepted patterns"
          onClick={() => store.configure({ rescan: true })}
        >
          Rescan with the verdicts so far
        </Button>
      </div>
      {grid?.lines.length ? (
        <div class="ow-scrolling">
          <Table grid={grid} />
        </div>
      ) : (
        <Empty>{grid ? "No screened number would change yet." : "Working…"}</Empty>
      )}
    </div>
  );
}
