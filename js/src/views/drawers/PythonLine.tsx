import { useState } from "preact/hooks";
import { Button } from "../controls.tsx";
import { useStore } from "../view.ts";

export function PythonLine() {
  const line = useStore().replies.pythonLine({});
  return <div class="ow-drawer-body">{line !== undefined && <Code text={line} />}</div>;
}

/** A line of Python with a button that copies it. */
export function Code({ text }: { text: string }) {
  const [copied, setCopied] = useState<string | null>(null);
  const { link } = useStore();
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text), link.report);
  return (
    <div class="ow-code">
      <code>{text}</code>
      {isSecureContext && (
        <Button look="outlined" onClick={copy}>
          {copied === text ? "Copied" : "Copy"}
        </Button>
      )}
    </div>
  );
}
