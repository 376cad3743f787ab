const PATHS = {
  rectangle:
    "M2.5 5V3.5H5M7 3.5h2M11 3.5h2.5V5M13.5 7v2M13.5 11v1.5H11M9 12.5H7M5 12.5H2.5V11M2.5 9V7",
  lasso:
    "M4.6 10.2C3.3 9.4 2.5 8.3 2.5 7c0-2.2 2.5-4 5.5-4s5.5 1.8 5.5 4S11 11 8 11H7M4.5 11a1.25 1.25 0 1 0 2.5 0 1.25 1.25 0 1 0-2.5 0M5.8 12.3c0 1-.5 1.7-1.6 2",
  zoom: "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M10.3 10.3 14 14M5 7h4M7 5v4",
  search: "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M10.3 10.3 14 14",
  reset: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  table: "M2.5 3.5h11v9h-11zM2.5 6.5h11M2.5 9.5h11M6 3.5v9",
  pictures: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  pulse: "M1.5 9h3L6.5 3l3 10 2-5.5h3",
  down: "m4.5 6.5 3.5 3.5 3.5-3.5",
  previous: "M10 3.5 5.5 8l4.5 4.5",
  next: "M6 3.5 10.5 8 6 12.5",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  cross: "m4 4 8 8M12 4l-8 8",
  tick: "m3 8.5 3.5 3.5L13 4.5",
  question: "M5.3 5.7a2.7 2.7 0 1 1 4 2.4C8.4 8.6 8 9 8 10M8 12.7v.1",
  dispute: "M3 6h10M3 10h10M10.5 3l-5 10",
  stale: "M2.5 8a5.5 5.5 0 1 0 11 0 5.5 5.5 0 1 0-11 0M8 5v3.3l2 1.2",
  info: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 7.5V11M8 5v.1",
  warning: "M8 2.2 14.3 13H1.7ZM8 6.5v3M8 11.3v.1",
  expand: "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9",
  shrink: "M13 7H9V3M9 7l4.5-4.5M3 9h4v4M7 9l-4.5 4.5",
  pattern: "m8 2.5 5.5 3L8 8.5l-5.5-3ZM2.5 8.3 8 11.3l5.5-3M2.5 11l5.5 3 5.5-3",
  blank: "M3 8a5 5 0 1 0 10 0A5 5 0 1 0 3 8M3 13 13 3",
  pencil: "m3 13 .7-3L11 2.7 13.3 5 6 12.3Z",
  plus: "M3 8h10M8 3v10",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  diamond: "m8 3.5 4.5 4.5L8 12.5 3.5 8Z",
  similar:
    "M6.5 8a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0M4.5 4.5a5 5 0 0 0 0 7M11.5 4.5a5 5 0 0 1 0 7",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="ow-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
