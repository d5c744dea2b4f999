// Live advice, from the middle of the camera's picture. The verdict never rests on it.

const SIDE = 160;
const DARK_LEVEL = 60;
const GLARE_SHARE = 0.2;
const SHARP_EDGE = 14; // a step between neighbouring pixels that print in focus exceeds
const SHARP_SHARE = 0.005;

const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
const context = canvas.getContext("2d", { willReadFrequently: true });

// The name of the text to show.
export function liveAdvice(video) {
  const side = Math.min(video.videoWidth, video.videoHeight) / 2;
  context.drawImage(video, (video.videoWidth - side) / 2, (video.videoHeight - side) / 2, side, side, 0, 0, SIDE, SIDE);
  const green = context.getImageData(0, 0, SIDE, SIDE).data.filter((_, index) => index % 4 === 1);
  const share = (test) => green.filter(test).length / green.length;
  if (share((level) => level > DARK_LEVEL) < 0.25) return "live_dark";
  if (share((level) => level > 252) > GLARE_SHARE) return "live_glare";
  const isEdge = (level, index) => index % SIDE > 0 && Math.abs(level - green[index - 1]) > SHARP_EDGE;
  return share(isEdge) < SHARP_SHARE ? "live_blurred" : "live_fine";
}
