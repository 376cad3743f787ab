import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";

/** The licence of each library in a bundle, which must travel with every copy of its code. */
function notices(inputs: string[]): string {
  const folders = inputs.flatMap(
    (input) => input.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const each = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file to bundle.`);
    const name = folder.split("node_modules/").at(-1);
    return `/*! ${name}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n*/\n`;
  });
  return each.join("");
}

async function bundle(options: BuildOptions): Promise<void> {
  const { metafile } = await build({
    ...options,
    bundle: true,
    minify: true,
    metafile: true,
    target: "es2022",
    outdir: "../outlier_widget/widget/static",
  });
  for (const [output, { inputs }] of Object.entries(metafile.outputs)) {
    appendFileSync(output, notices(Object.keys(inputs)));
  }
}

await bundle({
  format: "esm",
  entryPoints: [
    { in: "src/loader.ts", out: "loader" },
    { in: "src/widget.ts", out: "widget" },
    { in: "src/styles/index.css", out: "widget" },
  ],
});
await bundle({
  format: "iife",
  entryPoints: { report: "src/report/main.ts", served: "src/served.ts" },
});
