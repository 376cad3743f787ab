import type { BoundingBox, Kind, Params, Reply, Row } from "../protocol.ts";
import { Cache, type CacheOptions } from "./cache.ts";
import type { Link } from "./link.ts";
import type { Screened } from "./screened.ts";
import type { Verdicts } from "./verdicts.ts";

const COLUMN_VALUES_KEPT = 40_000_000;
/** About a megabyte, so that the first box plots are drawn while the rest are on their way. */
const COLUMN_VALUES_A_REQUEST = 250_000;
const THUMBNAIL_SIZE = 192;
const LARGE_PICTURE_SIZE = 640;
/** The kernel sends no more pixels a side than this. */
export const FULL_PICTURE_SIZE = 8192;

export interface ShownPicture {
  url: string;
  boxes: BoundingBox[];
}

/** A gallery line, with the cells of the columns that were in view when it was fetched. */
export interface Line extends Row {
  names: string[];
}

/** Everything that views fetch on demand, each with the stamp that says when it is out of date. */
export function createReplies(link: Link, screened: Screened, review: Verdicts) {
  const caches: { clear(): void }[] = [];
  const fit = () => screened.overview.fit;
  const version = () => screened.overview.version;
  const settled = () => screened.settledVersion.value;
  const verdicts = () => `${settled()} ${review.version.value}`;

  const report = screened.reportUnlessChanging;

  function shared<K, V>(made: Cache<K, V>): Cache<K, V> {
    caches.push(made);
    return made;
  }

  function cache<K, V>(options: Omit<CacheOptions<K, V>, "report">): Cache<K, V> {
    return shared(new Cache({ ...options, report }));
  }

  /** A request whose replies are kept by their parameters. */
  function single<K extends Kind>(kind: K, stamp: () => unknown, capacity = 1) {
    const kept = cache<string, Reply<K>>({
      async load([key]) {
        if (kind === "fields" || kind === "order") await link.lull();
        return [await link.ask(kind, JSON.parse(key))];
      },
      stamp,
      capacity: () => capacity,
    });
    return (params: Params<K>) => kept.get(JSON.stringify(params));
  }

  function pictures(size: number, capacity: number, batch: number) {
    const whole = size > THUMBNAIL_SIZE;
    return cache<number, ShownPicture>({
      load: async (items) =>
        (await link.ask("pictures", { items, size, whole })).map(({ bytes, mime, boxes }) => ({
          url: URL.createObjectURL(new Blob([bytes], { type: mime })),
          boxes,
        })),
      stamp: () => screened.overview.layout,
      capacity: () => capacity,
      batch: () => batch,
      release: ({ url }) => URL.revokeObjectURL(url),
    });
  }

  function lines(names: () => string[]) {
    return new Cache<number, Line>({
      report,
      load: async (items) => {
        await link.lull();
        const asked = names();
        const rows = await link.ask("rows", { items, names: asked });
        return rows.map((row) => ({ ...row, names: asked }));
      },
      stamp: () => JSON.stringify([settled(), names()]),
      capacity: () => 600,
      batch: () => 100,
    });
  }

  const columnsIn = (values: number) => Math.ceil(values / screened.overview.size);
  const plainBiplot = single("biplot", fit);
  const refittedBiplot = single("biplot", settled);
  return {
    columns: cache({
      load: (names: string[]) => link.ask("columns", { names }),
      stamp: fit,
      capacity: () => Math.min(200, columnsIn(COLUMN_VALUES_KEPT)),
      batch: () => columnsIn(COLUMN_VALUES_A_REQUEST),
    }),
    fences: cache({
      load: (names: string[]) => link.ask("fences", { names }),
      stamp: version,
      capacity: () => 200,
      batch: () => 60,
    }),
    cards: cache({
      load: (items: number[]) => link.ask("cards", { items }),
      stamp: settled,
      capacity: () => 40,
    }),
    /** Apart from cards and lines, so that a verdict puts neither out of date. */
    rulings: cache({
      load: (items: number[]) => link.ask("rulings", { items }),
      stamp: verdicts,
      capacity: () => 600,
      batch: () => 100,
    }),
    /** Ids and reasons without any cells. */
    captions: shared(lines(() => [])),
    /** A view keeps its own lines, since it has its own columns in sight. */
    lines,
    thumbnails: pictures(THUMBNAIL_SIZE, 800, 12),
    largePictures: pictures(LARGE_PICTURE_SIZE, 12, 1),
    fullPictures: pictures(FULL_PICTURE_SIZE, 3, 1),
    biplot: (withoutFlagged: boolean) =>
      (withoutFlagged ? refittedBiplot : plainBiplot)({ withoutFlagged }),
    findings: single("findings", settled),
    fields: single("fields", settled),
    oddCells: single("oddCells", settled),
    gaps: cache({
      load: (names: string[]) => link.ask("gaps", { names }),
      stamp: fit,
      capacity: () => 200,
      batch: () => 60,
    }),
    order: single("order", settled),
    sorted: single("sorted", fit, 2),
    search: single("search", fit, 4),
    groups: single("groups", fit),
    axis: single("axis", fit, 4),
    banding: single("banding", fit, 24),
    timeline: single("timeline", fit),
    bands: cache({
      load: (names: string[]) => link.ask("bands", { names }),
      stamp: fit,
      capacity: () => 6,
    }),
    episodes: single("episodes", settled),
    quantiles: single("quantiles", fit, 8),
    switches: single("switches", fit),
    groupings: single("groupings", () => screened.overview.layout),
    comparison: single("comparison", settled),
    statistics: single("statistics", settled),
    progress: single("progress", verdicts),
    preview: single("preview", verdicts, 4),
    pythonLine: single("pythonLine", version),
    clear(): void {
      for (const each of caches) each.clear();
    },
  };
}
