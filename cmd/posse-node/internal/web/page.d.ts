// The types that the page's scripts share. Browsers never see this file.

// What the page reads of the API. See docs/api.md.

interface Place {
  lat: number;
  lon: number;
}

type Network = "meshcore" | "meshtastic" | "tak";

interface Person {
  id: string;
  name: string;
  owner: string | null;
  reported_by: string | null;
  guest: Network | null;
  ours: boolean;
  lat: number | null;
  lon: number | null;
  via: "radio" | "ip" | "link" | "self" | null;
  fix_time: string | null;
  fix_age_s: number | null;
  heard_age_s: number | null;
  accuracy_m: number | null;
  altitude_m: number | null;
  speed_mps: number | null;
  course_deg: number | null;
  battery_pct: number | null;
  sos: "raised" | "answered" | null;
  sos_call: Call | null;
  away: boolean;
}

interface Member {
  id: string;
  name: string;
  ours: boolean;
  lead: boolean;
  state: "active" | "away" | "removed";
  followed: boolean;
  old_release: boolean;
  needs_invite: boolean;
}

interface Guest {
  id: string;
  name: string;
  guest: Network;
  address: string | null;
  admitted: boolean;
  ignored: boolean;
  calling: boolean;
}

interface Bridge {
  guest: Network;
  error: string | null;
  warnings: string[];
}

interface GuestApp {
  guest: string;
  title: string;
  warning: string | null;
  steps: { text: string; link: string | null; qr: string[] }[];
}

interface Operation {
  name: string;
  current: boolean;
}

interface Handover {
  recipients: string[];
  effects: { text: string; names: string[] }[];
}

interface Call {
  id: string;
  text: string;
  time: string | null;
  answered_by: string[];
  held_by: string[];
  missing: string[];
  position_from: string | null;
}

interface EndedCall {
  id: string;
  name: string;
  text: string;
  time: string | null;
  answered_by: string[];
  ended_time: string | null;
  closed_by: string | null;
  reason: string | null;
}

interface Message {
  id: string;
  seq: number;
  from: string;
  from_id: string;
  to: string | null;
  to_id: string | null;
  guest: Network | null;
  to_guests: boolean;
  text: string;
  time: string | null;
  ours: boolean;
  held_by: string[];
  missing: string[];
  delivered: boolean;
  shown: boolean;
  at_hub: boolean;
  late: boolean;
  from_removed: boolean;
}

interface Marker extends Place {
  id: string;
  name: string;
  kind: string | null;
  note: string | null;
  by: string;
  by_id: string;
  time: string | null;
}

type ShapeKind = "area" | "line";
type Progress = "planned" | "searching" | "done";

interface Shape {
  id: string;
  name: string;
  shape: ShapeKind;
  points: [lat: number, lon: number][];
  assigned: string[];
  assigned_ids: string[];
  ours: boolean;
  assignment: string | null;
  assigned_by: string | null;
  status: Progress;
  note: string | null;
  area_m2: number | null;
  length_m: number;
  sweep_m: number;
  swept: number | null;
  by: string;
  time: string | null;
}

type ShapeEdit = Partial<Pick<Shape, "id" | "name" | "shape" | "points" | "assigned" | "status" | "sweep_m" | "note"> & { new: boolean }>;

interface Sweep {
  id: string;
  sweep_m: number;
  swept: number | null;
  strips: [lat: number, lon: number][][];
}

interface Entry {
  time: string | null;
  kind: string;
  from: string;
  to: string | null;
  text: string;
}

type Role = "owner" | "phone" | "watcher";

interface Status {
  name: string;
  user: { id: string | null; name: string };
  operation: string;
  needs_invite: boolean;
  radio: Radio | null;
  ip: IP;
  gps: GPS | null;
  clock: { machine: string; date: string | null };
  clashes: number;
  store_error: string | null;
  cot_error: string | null;
  caltopo_error: string | null;
  bridges: Bridge[];
  bridged_by: Partial<Record<Network, string[]>>;
  warnings: string[];
}

interface Radio {
  up: boolean;
  error: string | null;
  airtime_s: number;
  budget_s: number;
  interval_s: number;
  slowed: string | null;
  warnings: string[];
  heard_time: string | null;
  firmware: string | null;
  settings: string | null;
}

interface IP {
  neighbours: number;
  interval_s: number;
  peers: { addrs: string[]; up: boolean; error: string | null }[];
}

interface GPS {
  kind: string;
  connected: boolean;
  error: string | null;
  fix_time: string | null;
  bad_lines: number;
}

interface NodeState {
  status: Status;
  people: Person[];
  markers: Marker[];
  plan: Shape[];
  messages: Message[];
  last_seq: number;
  ended_calls: EndedCall[];
  crew: Member[];
  operations: Operation[];
}

interface Fix extends Place {
  time: string;
  accuracy_m: number;
  speed_mps?: number;
  course_deg?: number;
  battery_pct?: number;
}

interface SaidPlace extends Place {
  text: string;
  warning: string | null;
}

interface Trail {
  id: string;
  name: string;
  imported: boolean;
  segments: [lat: number, lon: number, ageS: number][][];
}

interface Imported {
  name: string;
  points: number;
  added: number;
  skipped: number;
  markers: number;
  areas: number;
  lines: number;
  tracks: { id: string; name: string }[];
  bounds: [west: number, south: number, east: number, north: number] | null;
  notes: string[];
  warning: string | null;
}

interface MapFile {
  attribution: string;
  min_zoom: number;
  max_zoom: number;
  bounds: [west: number, south: number, east: number, north: number];
  file: string | null;
  bytes: number | null;
}

// The page's own.

type Caller = Person & { sos_call: Call };

/** An imported track. Its place is where it ends. */
interface Track extends Place {
  id: string;
  name: string;
  corners: Point[];
}

/** A shape, laid on the map. Its place is where its name stands. */
interface Figure extends Shape, Place {
  corners: Point[];
}

/** Whatever can have a pin, and be selected. */
type Thing = Person | Marker | Track | Figure;

/** A range of time: the last hours, or between two times in milliseconds, of which one may be open. */
type Span = { hours: number } | { from: number | null; to: number | null };

/** What takes the taps and drags on the map, in pixels, while an outline is drawn. */
interface Tool {
  tapped(left: number, top: number): void;
  /** If there is something to drag at a pixel, it returns a function that drags it to another. */
  grabbed(left: number, top: number): ((left: number, top: number) => void) | undefined;
}

/** A place on the unit square of Web Mercator. */
interface Point {
  x: number;
  y: number;
}

/** A part of the world, in CSS pixels. The scale is the width of the whole. */
interface View extends Point {
  scale: number;
  width: number;
  height: number;
}

/** What the painter is asked to paint. */
interface Order {
  view: View;
  /** Nothing but the middle of the view has changed since the last order. */
  slid: boolean;
  density: number;
  colours: Map<string, string>;
  neutral: string;
  ground: string;
  plan: string;
  swept: string;
  selected: string | null;
  outlines: Outline[];
}

interface Outline {
  area: boolean;
  corners: Point[];
  status: Progress;
  bold: boolean;
  selected: boolean;
}

/** One layer of the painter's picture. */
type Layer = (pen: OffscreenCanvasRenderingContext2D, order: Order) => void;

/** What the painter gives back for each of the node's answers. */
interface Taken {
  trails: Track[];
  sweeps: Map<string, number | null>;
}

/** Something to show. Whatever is falsy shows as nothing. */
type Words = string | number | false | null | undefined;

/** The elements of index.html that are more than an HTMLElement, by id. */
interface Elements {
  ask: HTMLDialogElement;
  "ask-answer": HTMLInputElement;
  compose: HTMLFormElement;
  "corner-remove": HTMLButtonElement;
  "corner-undo": HTMLButtonElement;
  draft: HTMLCanvasElement;
  ground: HTMLCanvasElement;
  import: HTMLButtonElement;
  "import-file": HTMLInputElement;
  "import-progress": HTMLProgressElement;
  "marker-form": HTMLFormElement;
  "marker-kind": HTMLSelectElement;
  "marker-note": HTMLTextAreaElement;
  me: HTMLSelectElement;
  placer: HTMLFormElement;
  "placer-at": HTMLInputElement;
  "placer-kind": HTMLSelectElement;
  "placer-name": HTMLInputElement;
  "placer-note": HTMLInputElement;
  "shape-find": HTMLInputElement;
  "shape-form": HTMLFormElement;
  "shape-name": HTMLInputElement;
  "shape-note": HTMLTextAreaElement;
  "shape-status": HTMLSelectElement;
  "shape-sweep": HTMLInputElement;
  "span-choice": HTMLSelectElement;
  "span-from": HTMLInputElement;
  "span-to": HTMLInputElement;
  text: HTMLInputElement;
  to: HTMLSelectElement;
  trails: HTMLCanvasElement;
}

interface Navigator {
  /** Only Safari has it. */
  audioSession?: { type: string };
  /** Only Chromium has it. */
  getBattery?(): Promise<{ level: number }>;
}
