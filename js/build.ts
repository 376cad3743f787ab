import { build } from "esbuild";

const shared = {
  bundle: true,
  minify: true,
  target: "es2022",
  outdir: "../outlier_widget/widget/static",
};

await build({
  ...shared,
  format: "esm",
  entryPoints: [
    { in: "src/loader.ts", out: "loader" },
    { in: "src/widget.ts", out: "widget" },
    { in: "src/styles/index.css", out: "widget" },
  ],
});
await build({
  ...shared,
  format: "iife",
  entryPoints: { report: "src/report/main.ts", served: "src/served.ts" },
});
