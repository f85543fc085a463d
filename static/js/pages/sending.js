/** Sends files in pieces. What has arrived stays on the server, so nothing is sent twice. */

import { ApiError, csrfToken, pause, request } from "../shared/api.js";

const PIECE_BYTES = 8 * 2 ** 20;
const OFFERS_AT_ONCE = 500;
const FILES_AT_ONCE = 4;
const PAUSES_MS = [200, 800, 2000];
const RATE_PERIOD_MS = 10_000;

/** @typedef {import("./dropped.js").Dropped} Dropped */
/** @typedef {{id: string, received_bytes: number}} Arrived */

/**
 * Rides out a short break in the connection.
 * @template T
 * @param {() => Promise<T>} attempt
 */
async function persistently(attempt) {
  for (let pauseMs of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 429) pauseMs = RATE_PERIOD_MS;
      else if ((error.status && error.status < 500) || error.status === 507) throw error;
    }
    await pause(pauseMs);
  }
  return attempt();
}

/**
 * A request fails in the same way whether it is the server or the file that has gone.
 * @param {File} file
 */
function whyUnsent(file) {
  const detail = `${file.name} was moved or changed, or its drive is gone. Choose it again.`;
  return file.slice(0, 1).arrayBuffer().then(() => new ApiError(0), () => new ApiError(400, { detail }));
}

/**
 * @param {File} file
 * @param {Arrived} upload
 * @param {(sentBytes: number) => void} progress
 * @returns {Promise<Arrived>}
 */
function sendPiece(file, { id, received_bytes: offset }, progress) {
  return new Promise((resolve, reject) => {
    const piece = new XMLHttpRequest(); // fetch reports no progress.
    piece.open("PUT", `/api/uploads/${id}/?offset=${offset}`);
    piece.responseType = "json";
    piece.setRequestHeader("X-CSRFToken", csrfToken());
    piece.upload.onprogress = ({ loaded }) => progress(offset + loaded);
    piece.onloadend = async () => {
      if (piece.status === 200 || piece.status === 409) resolve(piece.response);
      else reject(piece.status ? new ApiError(piece.status, piece.response ?? {}) : await whyUnsent(file));
    };
    piece.send(file.slice(offset, offset + PIECE_BYTES, "application/octet-stream"));
  });
}

/**
 * @param {string} url the study's uploads
 * @param {Dropped[]} dropped
 * @param {(share: number) => void} progress
 * @returns {Promise<string[]>} the identifiers of the finished uploads
 * @throws {ApiError}
 */
export async function sendFiles(url, dropped, progress) {
  /** @type {Arrived[]} */
  const uploads = [];
  for (let start = 0; start < dropped.length; start += OFFERS_AT_ONCE) {
    const files = dropped.slice(start, start + OFFERS_AT_ONCE).map(({ name, file }) => ({ name, size_bytes: file.size, modified: String(file.lastModified) }));
    uploads.push(...(await persistently(() => request(url, { body: { files } }))));
  }
  const totalBytes = dropped.reduce((sum, { file }) => sum + file.size, 0) || 1;
  const sent = uploads.map((upload) => upload.received_bytes);
  let sentBytes = sent.reduce((sum, bytes) => sum + bytes, 0);
  let next = 0;

  async function sendSome() {
    while (next < dropped.length) {
      const place = next++;
      const { file } = dropped[place];
      /** @param {number} bytes */
      const note = (bytes) => {
        sentBytes += bytes - sent[place];
        sent[place] = bytes;
        progress(sentBytes / totalBytes);
      };
      while (uploads[place].received_bytes < file.size) {
        uploads[place] = await persistently(() => sendPiece(file, uploads[place], note));
        note(uploads[place].received_bytes);
      }
    }
  }

  try {
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, sendSome));
  } finally {
    next = dropped.length; // When one lane fails, the others begin nothing more.
  }
  return uploads.map((upload) => upload.id);
}

/**
 * @param {unknown} error from sending
 * @returns {{cause: string, mayRetry: boolean}}
 */
export function trouble(error) {
  if (!(error instanceof ApiError)) throw error;
  return { cause: error.signedOut ? "Sign in again in another tab." : error.message, mayRetry: error.status !== 400 };
}
