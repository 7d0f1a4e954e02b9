// Why does the interval stop, and what is `this` in a timer?
let n = 0;
const id = setInterval(function (step, label) {
  n += step;
  console.log(label, n, this === id);
  if (n < 6) return;
  clearInterval(+id);
  let again = true;
  const t = setTimeout(() => { console.log('fired', again); if (again) { again = false; t.refresh(); } }, 1);
  console.log(t.hasRef(), t.unref().hasRef(), t.ref().hasRef(), t.constructor.name);
}, 2, 2, 'n is');
setTimeout(() => console.log('never'), 60000).unref();
clearImmediate(setImmediate(() => console.log('never')));
process.nextTick(console.log, 'tick', 1, [2]);
try { setTimeout('console.log(1)', 0); } catch (e) { console.log(e.code, e.message); }
try { setTimeout(console.log('called at once'), 0); } catch (e) { console.log(e.name, e.message); }
