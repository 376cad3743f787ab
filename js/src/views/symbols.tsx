import { State } from "../protocol.ts";
import { Flag } from "../state/screened.ts";
import { VERDICT_WORDS } from "../text.ts";
import { Icon, type IconName } from "./icons.tsx";
import { useStore } from "./view.ts";

const STATES: Record<number, [string, IconName, string]> = {
  [State.outlier]: ["outlier", "cross", VERDICT_WORDS.outlier],
  [State.normal]: ["normal", "tick", VERDICT_WORDS.normal],
  [State.unsure]: ["unsure", "question", VERDICT_WORDS.unsure],
  [State.disputed]: ["disputed", "dispute", "Disputed"],
  [State.corrected]: ["corrected", "pencil", "Corrected"],
  [State.stale]: ["stale", "stale", "Stale verdict"],
};

function Mark({ look, worded }: { look: [string, IconName, string]; worded?: boolean }) {
  const [name, icon, words] = look;
  return (
    <span class="ow-mark" data-mark={name} title={words}>
      <Icon name={icon} />
      {worded && words}
    </span>
  );
}

export function StateMark({ state, worded }: { state: number; worded?: boolean }) {
  return STATES[state] ? <Mark look={STATES[state]} worded={worded} /> : null;
}

/** As the plots draw it. They show a correction as a plus, which beside a number would be a sign. */
export function PlottedMark({ state }: { state: number }) {
  const [name, icon, words] = STATES[state];
  return <Mark look={[name, state === State.corrected ? "plus" : icon, words]} worded />;
}

export function FlagMark({ flag, worded }: { flag: number; worded?: boolean }) {
  if (flag === Flag.none) return null;
  const words = flag === Flag.strong ? "Strong" : "Flagged";
  return <Mark look={[words.toLowerCase(), "diamond", words]} worded={worded} />;
}

/** An item's verdict if it has one, and otherwise its flag. */
export function ItemMark({ item, worded }: { item: number; worded?: boolean }) {
  const { verdicts, flags } = useStore();
  const state = verdicts.states.value[item];
  return state === State.none ? (
    <FlagMark flag={flags.value[item]} worded={worded} />
  ) : (
    <StateMark state={state} worded={worded} />
  );
}

/** A cell's place outside its fences, shown by an arrow as well as by colour. */
export function SideMark({ side }: { side: number }) {
  if (!side) return null;
  return (
    <span class="ow-side" title={side > 0 ? "Above its fence" : "Below its fence"}>
      {side > 0 ? "▲" : "▼"}
    </span>
  );
}
