import {
  type Card,
  type Fix,
  LONGEST_TEXT,
  type PatternCard,
  type ReviewState,
  type Ruling,
  State,
  type Verdict,
} from "../../protocol.ts";
import { capitalised, counted, VERDICT_WORDS, whole } from "../../text.ts";
import { Button, Check, Select, Shortened } from "../controls.tsx";
import { useStore } from "../view.ts";
import { acceptFix, blankCell, canBlank, fixesOf } from "./fixes.ts";

const VERDICT_KEYS: [Verdict, string][] = [
  ["outlier", "T"],
  ["normal", "F"],
  ["unsure", "U"],
];

/** In letters. A longer name would be cut, or leave no room for the value beside it. */
const LONGEST_INLINE_NAME = 10;

/** The second click of a double-click would land on the next item, which nobody has seen. */
const once = (act: () => void) => (event: MouseEvent) => event.detail > 1 || act();

interface Props {
  item: number;
  card: Card | undefined;
  rulings: Ruling[];
  review: ReviewState;
}

/** The correction, cause, note and verdict for the queue's current stop. */
export function DecisionForm({ item, card, rulings, review }: Props) {
  const store = useStore();
  const { decisions, verdicts, queue, link, overview } = store;
  const [targets, { draft }] = [decisions.targets.value, decisions];
  const state = verdicts.isOpen(targets[0]) ? State.none : verdicts.states.value[item];
  const causes = review.causes.map(({ name, label }) => ({ name, label: capitalised(label) }));
  const mine = rulings.filter((ruling) => ruling.mine);
  const ownVerdict =
    mine.find(({ column }) => column === null) ?? mine.findLast(({ value }) => value !== null);
  const pattern = queue.stretch.value ? null : card?.pattern;
  const [fix] = fixesOf(store);
  return (
    <div class="ow-ruling-form">
      {targets.some((each) => review.disputes.includes(each)) && (
        <Check
          checked={decisions.settle.value}
          onChange={(on) => {
            decisions.settle.value = on;
          }}
        >
          Settle the dispute with my next verdict
        </Check>
      )}
      {fix && <Correction key={item} fix={fix} />}
      <div class="ow-annotation">
        <Select
          label="Cause"
          value={draft.cause ?? ownVerdict?.cause ?? ""}
          choices={[{ name: "", label: "Cause (optional)" }, ...causes]}
          onChange={(cause) => {
            decisions.edit({ cause });
            decisions.annotate();
          }}
        />
        <input
          type="text"
          class="ow-note"
          aria-label="Note"
          placeholder="Note (optional)"
          maxLength={LONGEST_TEXT}
          value={draft.note ?? ownVerdict?.note ?? ""}
          onInput={(event) => decisions.edit({ note: event.currentTarget.value })}
          onBlur={() => decisions.annotate()}
        />
      </div>
      {queue.pattern.value >= 0 && (
        <div class="ow-scope">
          {verdicts.isOpen(targets[0]) ? "One decision for " : "A new one replaces yours on "}
          <b>{counted(targets.length, overview.noun)}</b>
          {pattern && reach(pattern, pattern.count - queue.items.value.length)}
        </div>
      )}
      <div class="ow-verdicts">
        {VERDICT_KEYS.map(([verdict, key]) => (
          <button
            type="button"
            key={verdict}
            class="ow-verdict"
            data-verdict={verdict}
            aria-pressed={state === State[verdict]}
            aria-keyshortcuts={key}
            disabled={link.gone}
            onClick={once(() => decisions.rule(verdict))}
          >
            {VERDICT_WORDS[verdict]}
            <kbd>{key}</kbd>
          </button>
        ))}
      </div>
    </div>
  );
}

/** What a verdict does beyond its own items; `apart` members come up for another reason. */
function reach({ kind, column }: PatternCard, apart: number): string {
  if (kind === "duplicate") return ". True outlier keeps one of each set of copies.";
  if (apart <= 0) return "";
  return column
    ? `, and this cell in ${whole(apart)} more`
    : `. True outlier also covers the other ${whole(apart)}.`;
}

function Correction({ fix }: { fix: Fix }) {
  const store = useStore();
  const { decisions, link } = store;
  const typed = decisions.draft.value;
  const choices = `ow-choices-${fix.column}`;
  return (
    <div class="ow-correction">
      <span class="ow-corrects" data-own-line={fix.column.length > LONGEST_INLINE_NAME}>
        <Shortened text={fix.column} />
        <span aria-hidden="true">→</span>
      </span>
      <input
        type="text"
        aria-label="Right value"
        list={fix.choices.length ? choices : undefined}
        placeholder={fix.suggested && typed === undefined ? "expected" : "type it"}
        maxLength={LONGEST_TEXT}
        value={typed ?? fix.value ?? ""}
        onInput={(event) => decisions.edit({ value: event.currentTarget.value })}
        onKeyDown={(event) => event.key === "Enter" && !event.isComposing && acceptFix(store)}
      />
      <datalist id={choices}>
        {fix.choices.map((choice) => (
          <option key={choice} value={choice} />
        ))}
      </datalist>
      {canBlank(store) && (
        <Button
          icon="blank"
          title="Blank the cell (Delete)"
          once
          disabled={link.gone}
          onClick={() => blankCell(store)}
        />
      )}
      <button
        type="button"
        class="ow-verdict"
        data-verdict="corrected"
        aria-keyshortcuts="C"
        disabled={link.gone || (typed === undefined ? !fix.suggested : !typed.trim())}
        onClick={once(() => acceptFix(store))}
      >
        Correct
        <kbd>C</kbd>
      </button>
    </div>
  );
}
