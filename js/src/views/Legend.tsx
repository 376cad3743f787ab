import type { ComponentChildren } from "preact";
import { type Banding, State } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { counted } from "../text.ts";
import { Shortened } from "./controls.tsx";
import { FlagMark, PlottedMark } from "./symbols.tsx";
import { useStore } from "./view.ts";

const RULED = [State.outlier, State.corrected, State.normal, State.unsure];

/** The symbols. Those of verdicts are there from the start, so that the first moves no plot. */
export function Legend({
  children,
  coloured,
}: {
  children?: ComponentChildren;
  coloured?: boolean;
}) {
  const { screened } = useStore();
  const { weak, strong } = screened.flaggedByLook.value;
  return (
    <div class="ow-legend" data-coloured={coloured}>
      {strong.length > 0 && <FlagMark flag={Flag.strong} worded />}
      {weak.length > 0 && <FlagMark flag={Flag.flagged} worded />}
      {children}
      <Key look="ring">Current</Key>
      <span class="ow-legend">
        {RULED.map((state) => (
          <PlottedMark key={state} state={state} />
        ))}
      </span>
    </div>
  );
}

export function Key(props: { look: string; title?: string; children: ComponentChildren }) {
  return (
    <span class="ow-mark" title={props.title}>
      <i class="ow-key" data-look={props.look} /> {props.children}
    </span>
  );
}

/** Selects the items of one level; with Shift, as well as those selected. */
export function useLevelChooser({ codes }: Banding) {
  const { selection } = useStore();
  return (level: number, event: MouseEvent) => {
    const items = [];
    for (let item = 0; item < codes.length; item++) if (codes[item] === level) items.push(item);
    selection.choose(items, event.altKey ? "subtract" : event.shiftKey ? "add" : "replace");
  };
}

export function ColourKey(props: { name: string; banding: Banding; hues: string[] }) {
  const { name, banding, hues } = props;
  const { noun } = useStore().overview;
  const choose = useLevelChooser(banding);
  return (
    <div class="ow-colour-key">
      <b>{name}</b>
      {banding.names.map((level, place) => (
        <button
          type="button"
          key={place}
          title={`Select these ${counted(banding.counts[place], noun)}`}
          onClick={(event) => choose(place, event)}
        >
          <i class="ow-key" data-look="level" style={{ background: hues[place] }} />
          <Shortened text={level} />
        </button>
      ))}
    </div>
  );
}
