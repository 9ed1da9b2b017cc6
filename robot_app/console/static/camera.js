const FRAME_WIDTH = 160;

/** Fills a canvas with a frame. Returns its context, and the canvas pixels to one of the frame's. */
async function paintFrame(canvas, base64) {
  const image = base64 && (await createImageBitmap(base64Blob(base64)));
  const context = canvas.getContext("2d");
  context.reset();
  context.imageSmoothingEnabled = false;
  if (image) {
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    image.close();
  }
  return { context, scale: canvas.width / FRAME_WIDTH };
}

async function drawCamera({ frame, matches }) {
  const [camera, edges] = await Promise.all([
    paintFrame(byId("camera"), frame?.jpeg),
    paintFrame(byId("edges"), frame?.edges),
  ]);
  Object.assign(edges.context, { fillStyle: "#a9bdd6", globalCompositeOperation: "multiply" });
  if (frame) edges.context.fillRect(0, 0, edges.context.canvas.width, edges.context.canvas.height);
  edges.context.globalCompositeOperation = "source-over";

  for (const [type, score, box, , distance] of [...(matches ?? [])].reverse()) {
    const [x, y, width, height] = box.map((length) => length * camera.scale);
    for (const { context } of [camera, edges]) {
      Object.assign(context, { strokeStyle: typeColour(type), lineWidth: 4 });
      context.strokeRect(x - 3, y - 3, width + 6, height + 6);
    }
    const { context } = camera;
    const text = `${type} ${score.toFixed(2)}${distance === null ? "" : ` · ${distance.toFixed(1)} m`}`;
    context.font = "600 26px system-ui, sans-serif";
    const labelWidth = context.measureText(text).width + 16;
    const left = Math.max(0, Math.min(x - 5, context.canvas.width - labelWidth));
    const top = y > 44 ? y - 40 : y + height + 5;
    Object.assign(context, { fillStyle: typeColour(type) }).fillRect(left, top, labelWidth, 36);
    Object.assign(context, { fillStyle: "#0c1017" }).fillText(text, left + 8, top + 27);
  }
}
