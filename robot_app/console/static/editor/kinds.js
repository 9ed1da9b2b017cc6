import { COLOURS, typeColour } from "../shared/colours.js";

const AREA = ["West", "South", "East", "North"];
const POSE = ["x", "y", "Heading"];

/**
 * What each key of the mission file holds. `stem` begins a new one's name, if it has one.
 * @type {Record<ShapeKind, {title: string, colour: string, fields: string[], stem?: string, hint: string}>}
 */
export const KINDS = {
  home: {
    title: "Home",
    colour: COLOURS.robot,
    fields: POSE,
    hint: "Press where the robot starts, and drag the way that it faces.",
  },
  zones: {
    title: "Zone",
    colour: COLOURS.warn,
    fields: AREA,
    stem: "zone",
    hint: "Drag out the floor on which a type of litter is to be left. A square metre holds about nine items.",
  },
  rooms: {
    title: "Room",
    colour: COLOURS.room,
    fields: AREA,
    stem: "room",
    hint: "Drag out a room, for RAPs to name.",
  },
  places: {
    title: "Place",
    colour: COLOURS.place,
    fields: ["x", "y"],
    stem: "place",
    hint: "Press a spot, for RAPs to name.",
  },
  dock: {
    title: "Dock",
    colour: COLOURS.good,
    fields: POSE,
    hint: "Press where the robot stands to charge, and drag the way that it faces.",
  },
  forbidden: {
    title: "Forbidden",
    colour: COLOURS.bad,
    fields: AREA,
    hint: "Drag out what the robot must keep away from, such as the head of a stair.",
  },
  erase: {
    title: "Rub out",
    colour: COLOURS.fork,
    fields: AREA,
    hint: "Drag over what the map draws but is not there, such as a shut door. The map's own file is not changed.",
  },
};

/** @param {ShapeKind} kind */
export const isArea = (kind) => KINDS[kind].fields === AREA;

/** @param {ShapeKind} kind */
export const isPose = (kind) => KINDS[kind].fields === POSE;

/** @param {Shape} shape */
export const shapeColour = ({ kind, takes }) =>
  kind === "zones" ? typeColour(takes[0]) : KINDS[kind].colour;

/** @param {Shape} shape */
export const shapeTitle = ({ kind, name }) => `${KINDS[kind].title} ${name}`.trim();
