import { Button } from "./controls.tsx";
import { type Tool, useView } from "./view.ts";

const TOOLS: [Tool, string][] = [
  ["rectangle", "Select with a rectangle (Shift adds, Alt subtracts)"],
  ["lasso", "Select with a lasso"],
  ["zoom", "Zoom to a rectangle (or Ctrl and the wheel)"],
];

/** What a drag does, in every plot. */
export function PlotTools({ zoomed, onReset }: { zoomed: boolean; onReset(): void }) {
  const view = useView();
  return (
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
      <Button icon="reset" title="Reset the zoom" disabled={!zoomed} onClick={onReset} />
    </div>
  );
}
