import { useState } from "preact/hooks";
import type { Repair } from "../../protocol.ts";
import { counted } from "../../text.ts";
import { Button, Empty } from "../controls.tsx";
import { useStore } from "../view.ts";
import { Code } from "./PythonLine.tsx";
import { Table } from "./Table.tsx";

const REPAIRS: [Repair, string][] = [
  ["drop", "Drop the rows"],
  ["blank", "Blank the bad cells"],
  ["clip", "Clip to the fences"],
];

/** What `cleaned()` would do to each column. Nothing here changes the data. */
export function RepairPreview() {
  const store = useStore();
  const { overview, verdicts, replies } = store;
  const [how, setHow] = useState<Repair>("drop");
  const grid = replies.preview({ how });
  const confirmed = verdicts.review.value?.outliers ?? 0;
  return (
    <div class="ow-drawer-body ow-repair">
      <div class="ow-stack">
        {overview.kind === "table" &&
          REPAIRS.map(([name, label]) => (
            <label key={name} class="ow-check">
              <input type="radio" checked={name === how} onChange={() => setHow(name)} />
              {label}
            </label>
          ))}
        <Code text={`w.review.cleaned(${how === "drop" ? "" : `"${how}"`})`} />
        <span class="ow-muted">A copy: your data is never changed.</span>
        <Button
          look="outlined"
          disabled={!confirmed || !store.canConfigure}
          onClick={() => store.configure({ rescan: true })}
        >
          Rescan without {counted(confirmed, "confirmed outlier")}
        </Button>
      </div>
      {grid?.lines.length ? (
        <div class="ow-scrolling">
          <Table grid={grid} />
        </div>
      ) : (
        <Empty>
          {grid ? "Nothing would change yet. Confirm some outliers first." : "Working…"}
        </Empty>
      )}
    </div>
  );
}
