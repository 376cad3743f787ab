import type { Levels } from "../../protocol.ts";
import { whole } from "../../text.ts";
import { Bar, Shortened } from "../controls.tsx";
import { Icon } from "../icons.tsx";

export function LevelBars({ evidence: { caption, levels } }: { evidence: Levels }) {
  const most = Math.max(...levels.map(({ count }) => count));
  return (
    <>
      <figcaption>{caption}</figcaption>
      {levels.map(({ name, count, odd, expected }) => (
        <div key={name} class="ow-level" data-odd={odd} data-expected={expected}>
          <span title={odd ? "This value" : expected ? "Expected" : undefined}>
            {odd ? <Icon name="diamond" /> : expected && <i class="ow-expected-ring" />}
          </span>
          <Shortened text={name} />
          <Bar share={count && Math.max(0.015, count / most)} />
          <span>{whole(count)}</span>
        </div>
      ))}
    </>
  );
}
