import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Field, LONGEST_TEXT, type Ruling, State } from "../../protocol.ts";
import type { Line } from "../../state/replies.ts";
import { cellText, correctionText } from "../../text.ts";
import { Shortened } from "../controls.tsx";
import { canBlank } from "../queue/fixes.ts";
import { SideMark, StateMark } from "../symbols.tsx";
import { useStore } from "../view.ts";

interface Props {
  item: number;
  line?: Line;
  rulings?: Ruling[];
  field: Field;
}

/** One cell of the table. A double-click edits it, and what is left in it becomes a correction. */
export function Cell({ item, line, rulings, field: { name, numeric, editable } }: Props) {
  const store = useStore();
  const [editing, setEditing] = useState(false);
  const at = line?.names.indexOf(name) ?? -1;
  if (!line || at < 0) return <span class="ow-cell" role="gridcell" />;
  const [value, side] = [line.values[at], line.sides[at]];
  const ruled = rulings?.findLast(({ column, stale }) => column === name && !stale);
  const [original, saved] = [String(value ?? ""), ruled?.value ?? null];
  const corrected = saved && correctionText(saved, numeric);
  const isCode = store.overview.codes.some(
    (code) =>
      code.applied && code.column === name && value !== null && code.value === Number(value),
  );
  const about = isCode ? `${original} is taken to mean missing` : original || "Empty";
  const text = cellText(value, store.digitsOf(name));

  function finish(typed: string | null) {
    setEditing(false);
    if (typed === null || typed === (corrected ?? original)) return;
    if (typed !== original && (typed || canBlank(store)))
      store.decisions.correctCell(item, name, typed);
    else if (corrected !== null) store.decisions.withdraw(item, name);
  }

  return (
    <span
      class="ow-cell"
      role="gridcell"
      data-column={name}
      data-numeric={numeric}
      data-odd={corrected === null && (side !== 0 || line.blamed.includes(name))}
      data-code={isCode}
      data-corrected={corrected !== null}
      style={{ "--surprise": line.surprises[at] }}
      title={corrected === null ? about : `Corrected from ${original || "empty"}`}
      onDblClick={() => setEditing(editable && !store.readOnly)}
    >
      {editing && (
        <Editor label={`${name} of ${line.id}`} value={corrected ?? original} finish={finish} />
      )}
      {ruled ? (
        <StateMark state={corrected === null ? State[ruled.verdict] : State.corrected} />
      ) : (
        <SideMark side={side} />
      )}
      {numeric && corrected === null ? (
        text
      ) : (
        <Shortened text={corrected === "" ? "∅" : (corrected ?? text)} />
      )}
    </span>
  );
}

/** Enter, a click elsewhere or scrolling it away keeps what was typed. Escape does not. */
function Editor(props: { label: string; value: string; finish(typed: string | null): void }) {
  const ref = useRef<HTMLInputElement>(null);
  const finished = useRef(false);
  const finish = (typed: string | null) => {
    if (!finished.current) props.finish(typed?.trim() ?? null);
    finished.current = true;
  };
  useLayoutEffect(() => {
    const input = ref.current as HTMLInputElement;
    input.value = props.value;
    input.focus({ preventScroll: true });
    input.select();
    return () => finish(input.value);
  }, []);
  return (
    <input
      type="text"
      ref={ref}
      maxLength={LONGEST_TEXT}
      aria-label={props.label}
      onClick={(event) => event.stopPropagation()}
      onKeyDown={(event) => event.key === "Escape" && finish(null)}
      onBlur={(event) => finish(event.currentTarget.value)}
    />
  );
}
