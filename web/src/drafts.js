// Keeps the address bar up to date, and the visitor's work at each place for as long as the tab is open.

import { linkTo, placeOf, workOf } from "./link.js";

/** @import { Work } from "./link.js" */

/** Browsers refuse to change the address much more often. */
const PAUSE = 400;

let timer = 0;

/**
 * @param {string} place
 * @returns {{ work: Work, behind: string | null } | null} `behind` is an address that does not hold the work yet.
 */
function draft(place) {
  try {
    return JSON.parse(sessionStorage.getItem(`mayhap/${place}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} place
 * @param {Work} work
 * @param {string | null} behind
 */
function store(place, work, behind) {
  try {
    sessionStorage.setItem(`mayhap/${place}`, JSON.stringify({ work, behind }));
  } catch {
    // Storage is full or turned off, and the address alone has to do.
  }
}

/**
 * @param {string} place
 * @param {Work} work
 */
export function save(place, work) {
  const address = location.hash;
  store(place, work, address);
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    if (location.hash !== address) return;
    history.replaceState(null, "", linkTo(place, work));
    store(place, work, null);
  }, PAUSE);
}

/**
 * What a link holds, unless this tab has gone on from it.
 * @param {string} link
 * @param {boolean} isReload The address is then the one from when the reload began, which may have been behind.
 * @throws {Error} If the link is damaged.
 */
export function restore(link, isReload) {
  const [place, linked] = [placeOf(link), workOf(link)];
  const own = draft(place);
  if (own && (isReload || own.behind === link || !linked)) return own.work;
  if (linked) store(place, linked, null);
  return linked;
}
