import { useState } from "preact/hooks";
import { State, type Verdict } from "../../protocol.ts";
import { counted, VERDICT_WORDS, whole } from "../../text.ts";
import { Button, Check, Menu } from "../controls.tsx";
import { StateMark } from "../symbols.tsx";
import { useStore } from "../view.ts";

export function RuleOnSelected() {
  return (
    <Menu label={`Rule on ${whole(useStore().selection.items.value.length)} selected`}>
      <Entries />
    </Menu>
  );
}

/** Earlier verdicts stay, unless the reviewer says otherwise each time. */
function Entries() {
  const { selection, verdicts, decisions, overview } = useStore();
  const [again, setAgain] = useState(false);
  const selected = selection.items.value;
  const open = selected.filter((item) => verdicts.isOpen(item));
  const [items, ruled] = [again ? selected : open, selected.length - open.length];
  return (
    <>
      {(Object.keys(VERDICT_WORDS) as Verdict[]).map((verdict) => (
        <Button
          key={verdict}
          look="entry"
          disabled={!items.length}
          onClick={() => decisions.ruleOn(items, verdict, !again)}
        >
          <StateMark state={State[verdict]} />
          Mark {counted(items.length, overview.noun)}: {VERDICT_WORDS[verdict].toLowerCase()}
        </Button>
      ))}
      {ruled > 0 && (
        <>
          <hr />
          <Check checked={again} onChange={setAgain}>
            Include the {whole(ruled)} already reviewed
          </Check>
        </>
      )}
    </>
  );
}
