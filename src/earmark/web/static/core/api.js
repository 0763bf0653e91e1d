// Requests to the Earmark server, each with the token from the page's address.

import { changed } from "./news.js";

const RETRY_MS = 500;

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** The server understood and said no, so that asking again would not help. */
export class Refusal extends Error {}

/** The server is away or not ready, and the same request may work later. */
export class Unreachable extends Error {}

/** What every request needs to know. `main.js` keeps it up to date. */
export const context = {
  /** Ends when the user leaves the view. */
  view: new AbortController().signal,
  /** The command that starts this server again. */
  command: "earmark label",
};

/** @param {string} path @param {Query} query */
export function address(path, query = {}) {
  const given = Object.entries({ ...query, token }).filter(([, value]) => (value ?? "") !== "");
  return `/api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @returns {never} */
export function notAnswering() {
  throw new Unreachable(`Earmark is not answering. If it has stopped, run “${context.command}”.`);
}

/** @param {string} path @param {Query} query @param {RequestInit} options */
export async function request(path, query = {}, options = {}) {
  const response = await fetch(address(path, query), options).catch(notAnswering);
  if (response.ok) return response;
  const { detail } = await response
    .json()
    .catch(() => ({ detail: "Earmark failed. Its terminal says why." }));
  throw new (response.status === 403 || response.status >= 500 ? Unreachable : Refusal)(detail);
}

/** @param {string} path @param {Query} query @returns {Promise<any>} */
export const getOnce = async (path, query = {}) => (await request(path, query)).json().catch(notAnswering);

/**
 * Ask until the server answers, or the user leaves the view.
 * @type {typeof getOnce}
 */
export async function get(path, query = {}) {
  const { view } = context;
  const reply = await patiently(() => getOnce(path, query), view);
  view.throwIfAborted();
  return reply;
}

/** @param {string} path @param {object} body @returns {Promise<any>} */
export async function post(path, body = {}) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await request(path, {}, options)).json().catch(notAnswering);
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/**
 * Why each request that is being repeated has failed.
 * @type {Map<unknown, string>}
 */
export const troubles = new Map();

/**
 * Repeat `attempt` until the server is there.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {AbortSignal} [signal]
 */
export async function patiently(attempt, signal) {
  const caller = Symbol();
  try {
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        troubles.set(caller, error.message);
        changed("trouble");
        await pause(RETRY_MS);
      }
    }
  } finally {
    if (troubles.delete(caller)) changed("trouble");
  }
}

/**
 * Wrap `load` so that only its newest call resolves: a slow reply never replaces a later one.
 * @template {any[]} A
 * @template T
 * @param {(...args: A) => Promise<T>} load
 * @returns {(...args: A) => Promise<T>}
 */
export function newest(load) {
  let calls = 0;
  return async (...args) => {
    const call = ++calls;
    const result = await load(...args);
    return call === calls ? result : new Promise(() => {});
  };
}
