// What the browser keeps for this project, under names that no other project uses.

import { token } from "./api.js";

/** @param {string} name */
export const storageName = (name) => `earmark:${token.slice(0, 8)}:${name}`;

/**
 * @template T
 * @param {Storage} storage `localStorage` is the browser's, and `sessionStorage` is this tab's.
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export const recall = (storage, name, otherwise) =>
  JSON.parse(storage.getItem(storageName(name)) ?? "null") ?? otherwise;

/** @param {Storage} storage @param {string} name @param {unknown} value */
export const remember = (storage, name, value) => storage.setItem(storageName(name), JSON.stringify(value));

export const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
