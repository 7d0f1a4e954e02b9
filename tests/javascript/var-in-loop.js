for (var i = 0; i < 3; i++) setTimeout(() => console.log('var', i));
for (let j = 0; j < 3; j++) setTimeout(() => console.log('let', j));
[1, 2].forEach(async (x) => { await x; console.log('each', x); });
console.log(this, typeof module, require.main === module, arguments.length);
