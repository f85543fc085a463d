/** Requests to the REST API. */

const TIMEOUT_MS = 20_000;

export class ApiError extends Error {
  /**
   * @param {number} status 0 when no usable reply came
   * @param {any} [body]
   */
  constructor(status, body = {}) {
    super(body.detail ?? (status ? `The server answered with error ${status}.` : "The server cannot be reached."));
    this.status = status;
    this.body = body;
  }

  /** Signing in again cures a stale CSRF token too. */
  get signedOut() {
    return this.status === 401 || this.status === 403;
  }
}

/** Read for every request, since signing in again in another tab replaces it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )facegold_csrf=([^;]*)/)?.[1] ?? "";
}

/** @param {number} ms */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * It adds no header, so that it matches a page's preload.
 * @template T
 * @param {string} url
 * @param {(response: Response) => Promise<T>} read
 * @param {RequestInit} [options]
 * @throws {ApiError}
 */
export async function download(url, read, options) {
  let response;
  try {
    response = await fetch(url, options);
    if (response.ok) return await read(response);
  } catch {
    throw new ApiError(0);
  }
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

/**
 * @param {string} url
 * @param {{method?: string, body?: unknown, userKey?: string, timeoutMs?: number}} [options]
 *   With `userKey`, the server answers 401 if someone else has signed in on this browser meanwhile.
 * @returns {Promise<any>} the reply's JSON, or null if it is empty
 * @throws {ApiError}
 */
export function request(url, { body, method = body === undefined ? "GET" : "POST", userKey, timeoutMs = TIMEOUT_MS } = {}) {
  const headers = new Headers({ "Content-Type": "application/json", "X-CSRFToken": csrfToken() });
  if (userKey) headers.set("X-Facegold-User", userKey);
  const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(timeoutMs) };
  return download(url, async (response) => (response.status === 204 ? null : response.json()), options);
}
