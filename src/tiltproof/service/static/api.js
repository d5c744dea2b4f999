// Requests to the service. XMLHttpRequest is the only way to follow an upload on every browser.

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

class Refusal extends Error {
  // A status of 0 means that the service was not reached.
  constructor(request) {
    let error = { code: "offline", message: "The service did not answer." };
    if (request.getResponseHeader("Content-Type") === "application/json") {
      error = JSON.parse(request.responseText).error ?? error;
    }
    super(error.message);
    this.code = error.code;
    this.status = request.status;
    this.retryAfter = Number(request.getResponseHeader("Retry-After")) || 2;
  }
}

// Resolves to the answer: parsed, if it is JSON.
export function call(method, path, { bearer, body, json, onProgress } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    if (bearer) request.setRequestHeader("Authorization", `Bearer ${bearer}`);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => {
      if (request.status < 200 || request.status >= 300) return reject(new Refusal(request));
      const isJson = request.getResponseHeader("Content-Type") === "application/json";
      resolve(isJson && request.responseText ? JSON.parse(request.responseText) : request.responseText);
    };
    request.send(json ? JSON.stringify(json) : body);
  });
}
