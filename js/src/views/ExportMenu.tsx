import type { Export, ExportFormat } from "../protocol.ts";
import type { Store } from "../state/store.ts";
import { Button, Menu } from "./controls.tsx";
import { useView } from "./view.ts";

const EXPORTS: [ExportFormat, string][] = [
  ["csv", "Audit table (CSV)"],
  ["xlsx", "Audit table (Excel)"],
  ["parquet", "Audit table (Parquet)"],
  ["html", "Report (one HTML file)"],
];

function handOver({ link }: Store, asked: Promise<Export>): void {
  asked.then((made) => {
    if ("savedAt" in made) {
      link.news.value = { words: `The cleaned data is saved in ${made.savedAt}` };
      return;
    }
    const href = URL.createObjectURL(new Blob([made.bytes]));
    Object.assign(document.createElement("a"), { href, download: made.name }).click();
    URL.revokeObjectURL(href);
  }, link.report);
}

export function exportCleaned(store: Store, how: string): void {
  handOver(store, store.link.ask("cleaned", { how }));
}

export function ExportMenu() {
  const view = useView();
  const { store } = view;
  return (
    <Menu label="Export">
      <Button
        look="entry"
        icon="download"
        title="With the corrections made and the true outliers dropped"
        onClick={() => exportCleaned(store, "drop")}
      >
        Cleaned data
      </Button>
      <Button look="entry" onClick={() => view.toggle("repair")}>
        Repair and rescan…
      </Button>
      <hr />
      {EXPORTS.map(([format, label]) => (
        <Button
          key={format}
          look="entry"
          onClick={() => handOver(store, store.link.ask("export", { format }))}
        >
          {label}
        </Button>
      ))}
      <hr />
      <Button look="entry" onClick={() => view.toggle("python")}>
        Python line for these settings…
      </Button>
    </Menu>
  );
}
