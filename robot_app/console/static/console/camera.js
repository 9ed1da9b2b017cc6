import { COLOURS, FONT, typeColour } from "../shared/colours.js";
import { byId, canvasById, contextOf, showText } from "../shared/dom.js";
import { clockText, degrees, placeText } from "../shared/words.js";
import { base64Blob } from "./log.js";

export const WHOLE_FRAME = [0, 0, 160, 120];
const OLD_FRAME_S = 0.75;

/**
 * Fills a canvas with part of a frame. Returns its context, and a function that finds a box of the frame on it.
 * @param {string} id
 * @param {string | undefined} base64
 */
export async function paintFrame(id, base64, [left, top, width, height] = WHOLE_FRAME) {
  const image = base64 && (await createImageBitmap(base64Blob(base64)));
  const context = contextOf(canvasById(id));
  const scale = context.canvas.width / width;
  context.reset();
  context.imageSmoothingEnabled = false;
  if (image) {
    context.drawImage(image, left, top, width, height, 0, 0, context.canvas.width, context.canvas.height);
    image.close();
  }
  /** @type {(box: number[]) => [number, number, number, number]} */
  const locate = (box) => [(box[0] - left) * scale, (box[1] - top) * scale, box[2] * scale, box[3] * scale];
  return { context, locate };
}

let paintedFrame = "";

/** @param {Scene} scene */
export async function drawCamera({ t, frame, matches = [] }) {
  const ageS = frame ? t - frame.seconds : 0;
  const age = ageS > OLD_FRAME_S ? `, ${ageS.toFixed(1)} s earlier` : "";
  showText("frame-time", frame ? `Frame of ${clockText(frame.seconds)}${age}` : "No frame");
  byId("frame-time").className = age && "warn";
  const wanted = JSON.stringify([frame?.seconds, matches]);
  if (wanted === paintedFrame) return;
  paintedFrame = wanted;

  const [camera, edges] = await Promise.all([
    paintFrame("camera", frame?.jpeg),
    paintFrame("edges", frame?.edges),
  ]);
  Object.assign(edges.context, { fillStyle: "#a9bdd6", globalCompositeOperation: "multiply" });
  if (frame) edges.context.fillRect(0, 0, edges.context.canvas.width, edges.context.canvas.height);
  edges.context.globalCompositeOperation = "source-over";

  for (const [type, score, box, , distanceM] of matches.toReversed()) {
    const [x, y, width, height] = camera.locate(box);
    for (const { context } of [camera, edges]) {
      Object.assign(context, { strokeStyle: typeColour(type), lineWidth: 4 });
      context.strokeRect(x - 3, y - 3, width + 6, height + 6);
    }
    const { context } = camera;
    const text = `${type} ${score.toFixed(2)}${distanceM === null ? "" : ` · ${distanceM.toFixed(1)} m`}`;
    context.font = `600 26px ${FONT}`;
    const labelWidth = context.measureText(text).width + 16;
    const left = Math.max(0, Math.min(x - 5, context.canvas.width - labelWidth));
    const top = y > 44 ? y - 40 : y + height + 5;
    Object.assign(context, { fillStyle: typeColour(type) }).fillRect(left, top, labelWidth, 36);
    Object.assign(context, { fillStyle: COLOURS.page }).fillText(text, left + 8, top + 27);
  }
}

/**
 * @param {Scene} scene
 * @param {boolean} isStale
 */
export function drawGauges({ pose, error = 0, command = [0, 0], heldBy, head = [0, 0] }, isStale) {
  if (!pose) return;
  showText("speed", isStale ? "unknown" : `${command[0].toFixed(2)} m/s`);
  showText("turn", isStale ? "unknown" : `${degrees(command[1])}°/s`);
  showText("position", `${placeText(pose)} ±${error.toFixed(2)}`);
  showText("governor", isStale ? "unknown" : (heldBy ?? "clear"));
  byId("governor").className = isStale ? "" : heldBy ? "warn" : "good";
  showText("head", `pan ${degrees(head[0])}°, tilt ${degrees(head[1])}°`);
}
