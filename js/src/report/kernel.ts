/** Answers the views from what is embedded in the page. */

import type { Card, Kernel, Kind, Params, PatternCard, Picture, Reply, Row } from "../protocol.ts";
import type { Embedded } from "./embedded.ts";
import { numberEvidence } from "./evidence.ts";

const LARGEST_THUMBNAIL = 192;
const ANONYMOUS = {
  id: "Anonymous",
  name: "",
  blamed: [],
  reason: "Not flagged or reviewed, so only plotted",
};
const BARE_CARD = {
  kind: null,
  also: [],
  context: [],
  methods: [],
  shares: [],
  evidence: null,
  fixes: [],
  typical: [],
};
const NO_PICTURE: Picture = {
  mime: "image/svg+xml",
  boxes: [],
  bytes: new TextEncoder().encode(
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96" width="192" height="192">
      <text x="48" y="51" text-anchor="middle" font-family="sans-serif" font-size="10"
        fill="#7d8795">Not in the report</text>
    </svg>`,
  ),
};

export function standIn(data: Embedded): Kernel {
  const places = new Map(data.overview.columns.map(({ name }, place) => [name, place]));
  const placesOf = (names: string[]) => names.map((name) => places.get(name) as number);
  const lineOf = (item: number) => data.lines[item] ?? { ...ANONYMOUS, rank: data.ranks[item] };

  const everyone = new Uint32Array(data.overview.size).map((_, item) => item);

  function row(item: number, names: string[]): Row {
    const cells = placesOf(names).map((place) => item * places.size + place);
    return {
      ...lineOf(item),
      values: cells.map((cell) =>
        Number.isNaN(data.values[cell] ?? Number.NaN) ? null : data.values[cell],
      ),
      surprises: cells.map((cell) => (data.surprises[cell] ?? 0) / 255),
      sides: cells.map((cell) => (data.sides[cell] ?? 1) - 1),
    };
  }

  function patternOf(item: number): PatternCard | null {
    const { flaggedItems, flaggedPatterns } = data.overview;
    const number = flaggedPatterns[flaggedItems.indexOf(item)];
    const pattern = data.patterns[number];
    if (!pattern || pattern.evidence) return pattern ?? null;
    const members = [...flaggedItems].filter((_, place) => flaggedPatterns[place] === number);
    return { ...pattern, evidence: numberEvidence(data, pattern.column, members, null) };
  }

  function card(item: number): Card {
    const line = lineOf(item);
    const own = data.cards[item] ?? { ...BARE_CARD, ...line, column: line.blamed[0] ?? null };
    const { column } = own;
    const text = own.shares.find((share) => share.column === column)?.expected;
    const expected = text && Number.isFinite(Number(text)) ? Number(text) : null;
    const evidence = own.evidence ?? numberEvidence(data, column, [item], expected);
    return { ...own, evidence, pattern: patternOf(item) };
  }

  function picture(item: number, size: number): Picture {
    const large = size > LARGEST_THUMBNAIL ? data.largePictures[item] : undefined;
    return large ?? data.thumbnails[item] ?? NO_PICTURE;
  }

  const answers: { [K in Kind]?: (params: Params<K>) => Reply<K> } = {
    overview: () => data.overview,
    review: () => data.review,
    progress: () => data.progress,
    groups: () => data.groups,
    biplot: () => data.biplot,
    timeline: () => data.timeline,
    bands: ({ names }) => names.map(() => null),
    episodes: () => data.episodes,
    selection: () => new Uint32Array(0),
    order: () => everyone,
    findings: () => data.findings,
    fields: () => data.fields,
    oddCells: () => data.oddCells,
    rulings: ({ items }) => items.map((item) => data.rulings[item] ?? []),
    search: ({ text }) =>
      everyone.filter((item) => data.lines[item]?.id.toLowerCase().includes(text.toLowerCase())),
    sorted({ name, descending }) {
      const value = (item: number) =>
        data.values[item * places.size + (places.get(name) as number)];
      const empty = (item: number) => Number(Number.isNaN(value(item) ?? Number.NaN));
      const way = descending ? -1 : 1;
      return everyone.toSorted(
        (a, b) => empty(a) - empty(b) || way * (value(a) - value(b)) || a - b,
      );
    },
    axis: ({ name }) => data.axes[name],
    columns: ({ names }) => placesOf(names).map((place) => data.columns[place]),
    fences: ({ names }) => placesOf(names).map((place) => data.fences[place]),
    rows: ({ items, names }) => items.map((item) => row(item, names)),
    cards: ({ items }) => items.map(card),
    pictures: ({ items, size }) => items.map((item) => picture(item, size)),
  };

  return {
    async request(kind, params) {
      const answer = answers[kind];
      if (!answer) throw new Error("That needs a running notebook, which a report does not have.");
      return answer(params);
    },
    listen: () => () => {},
  };
}
