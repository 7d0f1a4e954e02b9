// Each test has a twin, which `FIXED` picks. `ONLY` is a pattern for the names of those to define.
const all = { ...require("./random.cjs"), ...require("./date.cjs"), ...require("./network.cjs") };

module.exports = (test) => {
  for (const [name, check] of Object.entries(all)) {
    if (name.match(process.env.ONLY ?? "")) test(name, () => check(Boolean(process.env.FIXED)));
  }
};
