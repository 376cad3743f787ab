import type { PatternCard as Pattern, Ruling } from "../../protocol.ts";
import { capitalised, counted, whole } from "../../text.ts";
import { Button, Shortened } from "../controls.tsx";
import { EvidencePlot } from "../evidence/EvidencePlot.tsx";
import { Icon } from "../icons.tsx";
import { FileName, Picture } from "../pictures/Picture.tsx";
import { ItemMark } from "../symbols.tsx";
import { useStore } from "../view.ts";
import { Rulings } from "./Rulings.tsx";

const EXAMPLES = 3;
const PICTURES = 6;

interface Props {
  item: number;
  pattern: Pattern;
  /** Those of `item`, which stands for the rest. */
  rulings: Ruling[];
}

/** Items with one cause, up for one decision. */
export function PatternCard({ item, pattern, rulings }: Props) {
  const store = useStore();
  const { overview, queue, screened, verdicts, canConfigure } = store;
  const { description, column, evidence, split } = pattern;
  const members = queue.items.value;
  const ruled = members.filter((member) => verdicts.isRuled(member)).length;
  const apart = pattern.count - members.length;
  const facts = [
    counted(members.length, overview.noun),
    ruled > 0 && `${whole(ruled)} reviewed`,
    apart > 0 &&
      !queue.stretch.value &&
      `${whole(apart)} more come${apart === 1 ? "s" : ""} up for another reason`,
  ];
  // One member's verdicts on its other cells say nothing of the pattern.
  const shared = rulings.filter((each) => column === null || [null, column].includes(each.column));
  const eachItsOwn = (ruling: Ruling) =>
    !pattern.fixes.some((fix) => fix.column === ruling.column && fix.value !== null);
  const showsMembers = ["copies", "rows", "stretch"].includes(evidence?.kind ?? "");
  const Example = overview.pictures ? ExamplePicture : ExampleLine;
  return (
    <div class="ow-card" data-item={item} data-pattern={queue.pattern.value}>
      <div class="ow-card-head">
        <b class="ow-card-title ow-id">{capitalised(pattern.kind)}</b>
        <span class="ow-mark" data-mark="flagged">
          <Icon name="pattern" /> Pattern
        </span>
      </div>
      <div class="ow-facts">{facts.filter(Boolean).join(" · ")}</div>
      <p class="ow-reason">{description}</p>
      {ruled === members.length && <Rulings rulings={shared} eachItsOwn={eachItsOwn} />}
      {evidence && <EvidencePlot evidence={evidence} />}
      <div class="ow-actions">
        <Button
          look="outlined"
          icon="search"
          title="Rule on them one by one (L)"
          onClick={() => store.lookInside()}
        >
          Look inside
        </Button>
        {canConfigure && split !== null && (
          <Button
            look="outlined"
            title={`Screen each value of ${split} against itself`}
            onClick={() =>
              screened.configureAndTell(
                { by: [...overview.by, split] },
                `Each value of ${split} is now screened against itself.`,
                { by: overview.by },
              )
            }
          >
            Split by <Shortened text={split} />
          </Button>
        )}
        {canConfigure && column !== null && pattern.canIgnore && (
          <Button
            look="outlined"
            title="Screen again without this column."
            onClick={() =>
              screened.configureAndTell(
                { columns: { [column]: false } },
                `${column} is no longer screened. Your verdicts stay.`,
                { columns: { [column]: true } },
              )
            }
          >
            Ignore <Shortened text={column} />
          </Button>
        )}
      </div>
      {!showsMembers && (
        <div class="ow-examples" data-pictures={overview.pictures}>
          {[...members.subarray(0, overview.pictures ? PICTURES : EXAMPLES)].map((member) => (
            <button type="button" key={member} onClick={() => queue.goTo(member)}>
              <Example item={member} cell={pattern.examples.find((each) => each.item === member)} />
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function ExamplePicture({ item }: { item: number }) {
  const caption = useStore().replies.captions.get(item);
  return (
    <>
      <Picture item={item} />
      <FileName id={caption?.id} />
    </>
  );
}

function ExampleLine({ item, cell }: { item: number; cell?: Pattern["examples"][number] }) {
  const caption = useStore().replies.captions.get(item);
  return (
    <>
      <ItemMark item={item} />
      <Shortened text={caption?.name || caption?.id || ""} />
      <span class="ow-last ow-spread">
        <Shortened text={cell?.value ?? ""} />
        {cell?.expected && (
          <>
            → <Shortened text={cell.expected} />
          </>
        )}
      </span>
    </>
  );
}
