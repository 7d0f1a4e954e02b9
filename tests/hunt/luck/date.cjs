// A comment that starts with `date:` has the name of the test whose report must name that line, and then its words.
const assert = require("assert");
const { execFileSync } = require("child_process");
const fs = require("fs");
const { tmpdir } = require("os");

const DAY = 86_400_000;

module.exports = {
  "tomorrow follows today"(isFixed) {
    const now = new Date(); // date: tomorrow follows today: on the last day of a month
    const tomorrow = new Date(+now + DAY);
    if (isFixed) assert.equal(tomorrow.getUTCDay(), (now.getUTCDay() + 1) % 7);
    else assert.equal(tomorrow.getUTCDate(), now.getUTCDate() + 1);
  },

  async "a note is filed under today"(isFixed) {
    const started = new Date();
    await fs.promises.stat(__filename);
    const today = isFixed ? started : new Date(); // date: a note is filed under today: across midnight
    assert.equal(started.toDateString(), today.toDateString());
  },

  "an anniversary is on the same day"(isFixed) {
    const now = new Date(); // date: an anniversary is on the same day: on a leap day
    const next = new Date(now);
    next.setFullYear(now.getFullYear() + 1);
    assert(isFixed ? next > now : next.getDate() === now.getDate());
  },

  "a day later it is the same hour"(isFixed) {
    const now = new Date(); // date: a day later it is the same hour: when the clocks change
    const later = new Date(+now + DAY);
    const hourOf = (date) => (isFixed ? date.getUTCHours() : date.getHours());
    assert.equal(hourOf(later), hourOf(now));
  },

  "the licence is valid"(isFixed) {
    const expiry = Date.parse(process.env.EXPIRY);
    const now = Date.now(); // date: the licence is valid: from
    assert((isFixed ? Math.min(now, expiry - DAY) : now) < expiry);
  },

  "files and children have the date"() {
    const [folder, before] = [fs.mkdtempSync(`${tmpdir()}/date-`), Date.now()];
    const times = [fs.statSync(folder).mtimeMs, 1000 * execFileSync("date", ["+%s"])];
    fs.rmdirSync(folder);
    for (const time of times) assert(Math.abs(time - before) < 5000);
  },
};
