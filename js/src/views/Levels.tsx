import { useMemo } from "preact/hooks";
import type { Banding } from "../protocol.ts";
import { counted, percent } from "../text.ts";
import { Shortened } from "./controls.tsx";
import { useLevelChooser } from "./Legend.tsx";
import { useStore } from "./view.ts";

/** What a box plot is to a number: a bar of a column's categories, each as wide as it is common. */
export function Levels({ name, odd }: { name: string; odd: Uint32Array }) {
  const banding = useStore().replies.banding({ name });
  return banding ? <LevelBar {...{ banding, odd }} /> : null;
}

function LevelBar({ banding, odd }: { banding: Banding; odd: Uint32Array }) {
  const { selection, queue, overview } = useStore();
  const { names, counts, codes } = banding;
  const choose = useLevelChooser(banding);
  const selected = selection.items.value;
  const step = selection.countingStep;
  const chosen = useMemo(() => perLevel(banding, selected, step), [banding, selected, step]);
  const [flagged, current] = [perLevel(banding, odd, 1), queue.current.value];
  return (
    <div class="ow-level-bar">
      {names.map((name, level) => (
        <button
          type="button"
          key={level}
          title={`${name}: ${counted(counts[level], overview.noun)}${flagged[level] ? `, ${flagged[level]} flagged for it` : ""}`}
          aria-label={name}
          data-flagged={flagged[level] > 0}
          aria-current={current !== null && codes[current] === level}
          style={{
            flexGrow: counts[level],
            "--selected": percent(chosen[level] && Math.max(0.1, chosen[level] / counts[level])),
          }}
          onClick={(event) => choose(level, event)}
        >
          <Shortened text={name} />
        </button>
      ))}
      {current !== null && <Shortened text={names[codes[current]] ?? ""} />}
    </div>
  );
}

function perLevel({ names, codes }: Banding, items: Uint32Array, step: number): Uint32Array {
  const counts = new Uint32Array(names.length);
  for (let i = 0; i < items.length; i += step) counts[codes[items[i]]] += step;
  return counts;
}
