// Node prints "1,000" or "1.000", by its locale. evloop has none, so `explore` gives no proof.
console.log((1000).toLocaleString());
