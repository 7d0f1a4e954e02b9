"use strict";
// How console.timeEnd writes a duration.

/** @type {(milliseconds: number) => string} */
function formatDuration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, "0");
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds} (h:mm:ss.mmm)`;
}

module.exports = { formatDuration };
