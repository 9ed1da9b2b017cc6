/** @param {number[][]} points */
export function linePath(points, closed = false) {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  if (closed) path.closePath();
  return path;
}

/** @param {number[]} area */
export function boxPath([left, bottom, right, top]) {
  const path = new Path2D();
  path.rect(left, bottom, right - left, top - bottom);
  return path;
}

/** @param {number[][]} segments */
export function segmentsPath(segments) {
  const path = new Path2D();
  for (const [x1, y1, x2, y2] of segments) {
    path.moveTo(x1, y1);
    path.lineTo(x2, y2);
  }
  return path;
}

/** @param {number[][][]} polygons */
export function polygonsPath(polygons) {
  const path = new Path2D();
  for (const corners of polygons) path.addPath(linePath(corners, true));
  return path;
}

/**
 * The two ends of a segment, or two opposite corners of an area.
 * @param {number[]} four
 */
export const endsOf = (four) => [four.slice(0, 2), four.slice(2)];

/**
 * The smallest area that holds the points.
 * @param {number[][]} points
 */
export function boundsOf(points, marginM = 0) {
  let [left, bottom, right, top] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [bottom, top] = [Math.min(bottom, y), Math.max(top, y)];
  }
  return [left - marginM, bottom - marginM, right + marginM, top + marginM];
}

/**
 * @param {number[]} one
 * @param {number[]} other
 */
export const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
