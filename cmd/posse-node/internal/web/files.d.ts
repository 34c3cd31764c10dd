// What page/import.js reads of an import, besides that in page.d.ts.

interface Imported {
  areas: number;
  lines: number;
  bounds: [west: number, south: number, east: number, north: number] | null;
  warning: string | null;
}
