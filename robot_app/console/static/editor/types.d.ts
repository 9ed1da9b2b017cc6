// What the editor's server sends and takes. robot_app/console/editor/draft.py makes it.

type ShapeKind = "home" | "dock" | "zones" | "rooms" | "places" | "forbidden" | "erase";

interface Shape {
  kind: ShapeKind;
  numbers: number[];
  name: string;
  takes: string[];
  origin: number | null;
}

interface Saved {
  shapes: Shape[];
  version: string;
}

interface Opened extends Saved {
  id: string;
  name: string;
  mapName: string;
  floorMap: FloorMap;
  robot: RobotSettings;
  types: string[];
}

interface Review {
  problems: { key: string[]; why: string; shape: number | null }[];
  patches: { area_m2: number; around: number[]; why: string; outlines: number[][][] }[];
  floorMap: FloorMap | null;
}
