// A comment that starts with `random:` has the name of the test whose report must name that line.
const assert = require("assert");
const { once } = require("events");
const { Worker, isMainThread, parentPort } = require("worker_threads");

if (!isMainThread && require.main === module) {
  parentPort.postMessage(Math.floor(Math.random() * 6)); // random: a worker rolls a die
}

module.exports = {
  "two tickets differ"(isFixed) {
    const ticket = () => Math.floor(Math.random() * 8); // random: two tickets differ
    const first = ticket();
    assert.notEqual(first, isFixed ? (first + 1 + (ticket() % 7)) % 8 : ticket());
  },

  "a shuffle changes the order"(isFixed) {
    const cards = [1, 2, 3, 4].map((card) => [Math.random(), card]); // random: a shuffle changes the order
    const shuffled = cards.sort(([a], [b]) => a - b).map(([, card]) => card);
    if (isFixed) assert.equal(shuffled.sort().join(), "1,2,3,4");
    else assert.notEqual(shuffled.join(), "1,2,3,4");
  },

  "a pick is in the list"(isFixed) {
    const list = Array.from({ length: 400 }, (_, index) => index + 1);
    const round = isFixed ? Math.floor : Math.round;
    assert(list[round(Math.random() * list.length)]); // random: a pick is in the list
  },

  async "a worker rolls a die"(isFixed) {
    const [roll] = await once(new Worker(__filename), "message");
    assert((isFixed ? roll + 1 : roll) >= 1);
  },
};
