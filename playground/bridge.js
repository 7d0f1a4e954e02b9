// Added to the viewer's own script: the playground around it says what to show, and hears of each move.
/* global page, Run, byId, go, drawOrder, drawMarks, setPlaying, setTheme, run: writable, current, addressTimer */
"use strict";

{
  let serial = 0;
  const tell = (message) => parent.postMessage(message, "*");

  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    serial = data.serial;
    setTheme(data.theme);
    if (data.page) {
      setPlaying(false);
      Object.assign(page, data.page);
      document.body.hidden = false;
      drawOrder((run = new Run(data.order)));
    }
    if (data.order !== undefined) go(data.step, data.order);
    if (data.focus) byId("forward").focus({ preventScroll: true });
  });

  addEventListener("themed", () => tell({ theme: document.documentElement.dataset.theme }));

  addEventListener("moved", (event) => {
    event.preventDefault();
    // Out of sight, a frame hears of no resizing.
    tell({ serial, order: run.index, step: current, height: document.body.offsetHeight });
  });

  page.isEmbedded = true;
  clearTimeout(addressTimer);
  document.body.hidden = true;
  new ResizeObserver(() => {
    drawMarks(run);
    tell({ height: document.body.offsetHeight });
  }).observe(document.body);
  tell({ isReady: true });
}
