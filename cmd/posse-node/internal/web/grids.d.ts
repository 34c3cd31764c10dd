// The types of the page's grids. Browsers never see this file.

type Camera = typeof import("./page/map/camera.js").camera;

/** A place on the grid of one UTM zone, in metres. South of the equator, north is negative. */
interface GridPoint {
  zone: number;
  east: number;
  north: number;
}

/** A square of one metre, by its south-west corner, with the letters of its band and its 100 km square. */
interface Reference extends GridPoint {
  band: string;
  square: string;
}

/** A part of a view that is in one zone, by its edges in degrees. */
interface Patch {
  zone: number;
  west: number;
  east: number;
  south: number;
  north: number;
}

/** The name of a line, with the pixel where it enters the view; or of a square, with a pixel in it. */
interface GridLabel {
  text: string;
  left: number;
  top: number;
  of: "column" | "row" | "square";
}

/** Draws the lines that are in a view, in the pen's style, and returns their labels. */
type Grid = (pen: CanvasRenderingContext2D, view: Camera) => GridLabel[];

/** How lines of latitude and longitude are spaced, at most some degrees apart, and named. */
interface Ruling {
  step(most: number): number;
  text(degrees: number, step: number): string;
}

/** How the lines and the squares of a zone are named. */
interface Lettering {
  line(metres: number, step: number, axis: "E" | "N"): string;
  square(reference: Reference): string;
}

interface PositionFormat {
  name: string;
  write(place: Place): string;
  grid: Grid;
}
