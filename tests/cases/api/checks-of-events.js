const events = require("events");
const rejected = (promise) => promise.catch((error) => console.log(error.code));
const show = (call) => {
  try {
    call();
    console.log("accepted", `${call}`.slice(6));
  } catch (error) {
    console.log(error.name, error.code, `${call}`.slice(6));
  }
};
show(() => events.setMaxListeners(-1));
show(() => events.setMaxListeners("1"));
show(() => events.setMaxListeners(1, {}));
show(() => (events.defaultMaxListeners = -1));
show(() => (events.defaultMaxListeners = "1"));
show(() => (events.captureRejections = 1));
show(() => new events({ captureRejections: 1 }));
show(() => events.getEventListeners({}, "x"));
show(() => events.on(new events(), "x", { signal: 1 }));
show(() => events.on({}, "x"));
show(() => rejected(events.once(new events(), "x", { signal: null })));
show(() => rejected(events.once({}, "x")));

