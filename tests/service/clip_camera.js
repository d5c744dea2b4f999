// Puts a clip in place of the camera's picture. It waits on its first frame until recording starts.
// Chromium's own file camera falls behind the prompts on a busy machine. This one skips frames, as a real one does.
(jpegs, fps) => {
  const { start } = MediaRecorder.prototype;
  MediaRecorder.prototype.start = function () {
    window.recordingSinceMs = performance.now();
    start.call(this);
  };

  async function play(track) {
    const [writer, frameMs] = [track.writable.getWriter(), 1000 / fps];
    while (track.readyState === "live") {
      const zeroMs = window.recordingSinceMs ?? performance.now();
      const index = Math.floor((performance.now() - zeroMs) / frameMs);
      const shotMs = zeroMs + index * frameMs;
      const jpeg = Uint8Array.fromBase64(jpegs[Math.min(index, jpegs.length - 1)]);
      const picture = await createImageBitmap(new Blob([jpeg]));
      await writer.write(new VideoFrame(picture, { timestamp: 1000 * shotMs })).catch(() => track.stop());
      picture.close();
      await new Promise((resolve) => setTimeout(resolve, shotMs + frameMs + 1 - performance.now()));
    }
  }

  const { getUserMedia } = MediaDevices.prototype;
  MediaDevices.prototype.getUserMedia = async function (constraints) {
    for (const track of (await getUserMedia.call(this, constraints)).getTracks()) track.stop();
    window.recordingSinceMs = undefined;
    const track = new MediaStreamTrackGenerator({ kind: "video" });
    play(track);
    return new MediaStream([track]);
  };
}
