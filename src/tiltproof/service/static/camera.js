// The camera: opening it, its torch, and recording from it.

// Full HD at this rate keeps a hologram's strokes, and a clip under 20 MB.
const PICTURE = { width: { ideal: 1920 }, height: { ideal: 1080 }, frameRate: { ideal: 30, max: 30 } };
const BITS_PER_PIXEL_SECOND = 4;
const FORMATS = ["video/mp4;codecs=avc1", "video/webm;codecs=vp8", "video/mp4", "video/webm"];

const PROBLEMS = {
  NotAllowedError: "camera_refused",
  SecurityError: "camera_refused",
  NotFoundError: "camera_missing",
  NotSupportedError: "camera_unsupported",
};

// The name of the text that explains why the camera did not open.
export const problemOf = (error) => PROBLEMS[error.name] ?? "camera_busy";

export class Camera {
  #choice = { facingMode: { ideal: "environment" } };

  constructor(video) {
    this.video = video;
  }

  get #track() {
    return this.video.srcObject?.getVideoTracks()[0];
  }

  get facesHolder() {
    return this.#track.getSettings().facingMode === "user";
  }

  get hasTorch() {
    return Boolean(this.#track.getCapabilities?.().torch);
  }

  get isLive() {
    return this.#track?.readyState === "live";
  }

  async open() {
    if (!navigator.mediaDevices?.getUserMedia || !window.MediaRecorder) {
      throw new DOMException("", "NotSupportedError");
    }
    this.close(); // phones open one camera at a time
    const choice = this.#choice;
    this.#choice = { facingMode: { ideal: "environment" } }; // to fall back on, should this one fail
    this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { ...PICTURE, ...choice } });
    this.#choice = choice;
    await this.video.play();
  }

  close() {
    this.#track?.stop();
  }

  async devices() {
    return (await navigator.mediaDevices.enumerateDevices()).filter((device) => device.kind === "videoinput");
  }

  async chooseNext() {
    const ids = (await this.devices()).map((device) => device.deviceId);
    const next = ids[(ids.indexOf(this.#track.getSettings().deviceId) + 1) % ids.length];
    this.#choice = { deviceId: { exact: next } };
  }

  setTorch(torch) {
    return this.#track.applyConstraints({ ...this.#track.getConstraints(), advanced: [{ torch }] });
  }

  // Starts recording, and returns a function that stops and gives the video.
  record() {
    const recorder = new MediaRecorder(this.video.srcObject, {
      mimeType: FORMATS.find((format) => MediaRecorder.isTypeSupported(format)),
      videoBitsPerSecond: Math.max(BITS_PER_PIXEL_SECOND * this.video.videoWidth * this.video.videoHeight, 4e6),
    });
    const parts = [];
    recorder.ondataavailable = (event) => parts.push(event.data);
    const stopped = new Promise((resolve) => (recorder.onstop = resolve));
    recorder.start();
    return async () => {
      if (recorder.state !== "inactive") recorder.stop();
      await stopped;
      return new Blob(parts);
    };
  }
}
