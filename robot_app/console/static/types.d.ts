// What the servers send. recording.py gathers most of it.

type Timed = [seconds: number, ...rest: unknown[]];
type TimedPoint = [seconds: number, x: number, y: number];
type Happening = [seconds: number, kind: string, text: string, failed: boolean];
type StoryStep = [seconds: number, id: string, text: string, failed: boolean];
type Standing = [seconds: number, item: Item];
type Reload = [seconds: number, accepted: boolean, message: string];
type Carry = [seconds: number, type: string | null];
type Match = [type: string, score: number, box: number[], model: string, distanceM: number | null];
type Contact = "fresh" | "starting" | "stale" | "silent" | "lost";
type Send = (command: object) => Promise<unknown>;

interface Chip {
  text?: string;
  tone?: string;
}

interface Drag {
  move(point: number[]): void;
  end(): void;
  cancel(): void;
}

interface FloorMap {
  lines?: number[][];
  points?: number[][];
  point_size_m?: number;
  forbidden_lines?: number[][];
  forbidden_areas?: number[][][];
  places?: Record<string, number[]>;
}

interface RobotSettings {
  body?: { front_m?: number; rear_m?: number; width_m?: number };
  camera?: { horizontal_fov_deg?: number; lens_forward_m?: number };
  gripper?: { tip_m?: number } | null;
}

/** Another release's log may lack any key. */
interface Mission {
  task?: string;
  floor_map?: FloorMap;
  home?: number[];
  dock?: number[] | null;
  zones?: Record<string, { area: number[]; takes: string[] }>;
  places?: Record<string, number[]>;
  rooms?: Record<string, number[]>;
  spellings?: Record<string, string>;
  robot?: RobotSettings;
}

interface Session {
  id?: string;
  name: string;
  robot: string;
  seed: number;
  mission: Mission;
  types: string[];
  segmentSeconds: number;
  coverageCell: number;
  origin: { log: string; seconds: number; estimate: boolean } | null;
  frameGapSeconds?: number;
}

interface Item {
  id: string;
  type: string;
  at: number[];
  ending: string;
  isDelivered: boolean;
  isCarried: boolean;
  isCounted: boolean;
}

interface Frame {
  seconds: number;
  jpeg: string;
  edges: string;
}

interface Task {
  id: number;
  depth: number;
  label: string;
  call: string;
  type: string;
  state: string;
  why: string;
  method: string | null;
  source: string;
  bindings: Record<string, string>;
  rejected: string[][];
}

/** The keys of a moment that hold until a later moment replaces them. */
interface Lasting {
  t: number;
  pose?: number[];
  truePose?: number[] | null;
  error?: number;
  command?: number[];
  heldBy?: string | null;
  head?: number[];
  path?: number[][];
  laser?: number[][];
  walls?: number[][];
  things?: [kind: string, x: number, y: number][];
  obstacles?: number[][];
  litter?: [id: string, type: string, x: number, y: number][];
  tasks?: Task[];
  /** The ids of the current step and of the tasks above it. */
  doing?: number[];
  frame?: Frame | null;
  matches?: Match[];
}

interface Moment extends Lasting {
  facts?: [asserted: boolean, text: string, owner: string, since: number][];
  sonar?: [sonar: number, x: number, y: number][];
}

interface Scene extends Lasting {
  facts: { text: string; owner: string; since: number }[];
  echoes: number[][];
}

interface Recognition {
  cycle: number;
  type: string;
  model: string;
  score: number;
  box: number[];
}

interface Answer {
  cycle: number;
  actual_type: string | null;
  covers_half: boolean;
  measured_distance_m: number | null;
}

interface JudgeQuestion {
  asked: Recognition;
  frame: Frame | null;
  answer?: Answer;
}

interface Breakpoint {
  on: string;
  text: string;
}

interface RunReport {
  headline: Chip;
  lines: string[];
  traceback: string;
  whole: Record<string, unknown>;
}

/** The lists that grow with the log. Each is in order of time. */
interface Histories {
  trail: TimedPoint[];
  covered: TimedPoint[];
  carries: Carry[];
  events: Happening[];
  steps: StoryStep[];
  standings: Standing[];
  reloads: Reload[];
}

interface Overview extends Histories {
  end: number | null;
  truncated?: boolean;
  report?: RunReport | null;
  live?: boolean;
  mayCommand?: boolean;
  paced?: boolean;
  speed?: number | null;
  hold?: "pause" | "emergency-stop" | null;
  stops?: number;
  ending?: boolean;
  buttonPressed?: boolean;
  robotSilentSeconds?: number;
  question?: JudgeQuestion | null;
  verdict?: JudgeQuestion | null;
  ask?: { number: number; text: string; choices: string[] } | null;
  byHand?: boolean;
  breakpoints?: { set: Breakpoint[]; error: string };
  breakpointHit?: string;
  replayed?: Chip & { problem?: string };
  divergence?: { seconds: number; text: string };
  fork?: { raps: string[] };
}

interface Fork {
  seconds: number;
  log: string;
  isRunning: boolean;
  isEstimate: boolean;
  trail: TimedPoint[];
  results?: (Chip & { side: string; seconds: number | null })[];
  lines?: string[];
  problem: string;
}
