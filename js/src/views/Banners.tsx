import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Code } from "../protocol.ts";
import { counted, number } from "../text.ts";
import { Button } from "./controls.tsx";
import { Icon } from "./icons.tsx";
import { useStore } from "./view.ts";

interface BannerProps {
  tone: "error" | "warning" | "info";
  action?: ComponentChildren;
  children: ComponentChildren;
}

function Banner({ tone, action, children }: BannerProps) {
  return (
    <div class="ow-banner" data-tone={tone} role={tone === "error" ? "alert" : "note"}>
      <Icon name={tone === "info" ? "info" : "warning"} />
      <span>{children}</span>
      {action}
    </div>
  );
}

/** Errors, and a kernel that has stopped answering. */
export function Trouble() {
  const { link, verdicts, standalone } = useStore();
  const health = link.health.value;
  const error = link.error.value;
  const waiting = verdicts.unsaved.value.reduce((sum, { items }) => sum + items.length, 0);
  const unsaved = waiting ? ` Not saved: ${counted(waiting, "verdict")}.` : "";
  const dismiss = () => {
    link.error.value = null;
  };
  return (
    <>
      {health === "closed" && (
        <Banner tone="info">This widget was closed. Run its cell again to go on.{unsaved}</Banner>
      )}
      {health === "lost" && (
        <Banner tone="error">
          The connection {standalone ? "" : "to the kernel "}is lost.{unsaved} Run{" "}
          {standalone ? "outlier-widget open" : "the cell"} again to go on; saved verdicts will be
          there.
        </Banner>
      )}
      {health === "silent" && (
        <Banner tone={waiting ? "error" : "warning"}>
          The kernel is not answering: it is busy, or it has stopped.{unsaved}
        </Banner>
      )}
      {error && (
        <Banner
          tone={error.cancelled ? "info" : "error"}
          action={
            <>
              {error.retry && (
                <Button
                  look="outlined"
                  onClick={() => {
                    dismiss();
                    error.retry?.();
                  }}
                >
                  Try again
                </Button>
              )}
              <Button icon="cross" title="Dismiss" onClick={dismiss} />
            </>
          }
        >
          {error.words}
        </Banner>
      )}
    </>
  );
}

/** What the reviewer must know about how the data was screened, in one line until it is opened. */
export function Notices() {
  const store = useStore();
  const { overview, verdicts, link } = store;
  const [expanded, setExpanded] = useState(false);
  const notes = [overview.sampling, ...(verdicts.review.value?.notes ?? []), ...overview.notes];
  const undoRescan = overview.canUndoRescan && (
    <Button look="link" onClick={() => store.configure({ rescan: false })}>
      Undo the rescan
    </Button>
  );
  const stale = verdicts.review.value?.stale ?? 0;
  const confirmStale = !store.readOnly && (
    <Button look="outlined" onClick={() => verdicts.confirmStale()}>
      Confirm them all
    </Button>
  );
  const dismiss = () => {
    link.news.value = null;
  };
  const news = link.news.value;
  const banners = [
    news && (
      <Banner
        key="news"
        tone="info"
        action={
          <>
            {news.undo && (
              <Button look="outlined" onClick={news.undo}>
                Undo that
              </Button>
            )}
            <Button icon="cross" title="Dismiss" onClick={dismiss} />
          </>
        }
      >
        {news.words}
      </Banner>
    ),
    stale > 0 && (
      <Banner key="stale" tone="warning" action={confirmStale}>
        The values of {counted(stale, overview.noun)} changed since the verdicts on them, which are
        not acted on.
      </Banner>
    ),
    overview.rescanned && (
      <Banner key="rescan" tone="info" action={undoRescan}>
        {overview.rescanned}
      </Banner>
    ),
    ...[...byValue(overview.codes)].map(([key, same]) => <CodeBanner key={key} codes={same} />),
    ...notes.map(
      (note) =>
        note && (
          <Banner key={note} tone="info">
            {note}
          </Banner>
        ),
    ),
  ].filter(Boolean);
  if (!banners.length) return null;
  return (
    <div class="ow-notices">
      <div>{expanded ? banners : banners[0]}</div>
      {banners.length > 1 && (
        <Button look="link" onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show less" : `${banners.length - 1} more`}
        </Button>
      )}
    </div>
  );
}

function byValue(codes: Code[]): Map<string, Code[]> {
  const same = new Map<string, Code[]>();
  for (const code of codes.toSorted((a, b) => Number(b.applied) - Number(a.applied))) {
    const key = `${code.value} ${code.applied}`;
    if (!same.get(key)?.push(code)) same.set(key, [code]);
  }
  return same;
}

function CodeBanner({ codes }: { codes: Code[] }) {
  const store = useStore();
  const [{ value, applied }] = codes;
  const cells = codes.reduce((sum, { count }) => sum + count, 0);
  const names = codes.map(({ column }) => column).join(", ");
  const overrule = () =>
    store.configure({ codes: codes.map((code) => ({ ...code, applied: !applied })) });
  return (
    <Banner
      tone={applied ? "warning" : "info"}
      action={
        store.canConfigure && (
          <Button look="outlined" onClick={overrule}>
            {applied ? "Treat as a real value" : "Treat as missing"}
          </Button>
        )
      }
    >
      <b>{number(value, 12)}</b>{" "}
      {applied ? "is treated as a missing-value code" : "may be a missing-value code"}:{" "}
      <span title={names}>
        {counted(cells, "cell")} in {codes.length > 2 ? counted(codes.length, "column") : names}
      </span>
      {applied ? ", left out of the fits." : ", screened as real for now."}
    </Banner>
  );
}
