console.log(String((x) => x ** 2), String(async (x) => await x));
let y = 2;
console.log((y **= 3), 2 ** (3 ** 2), -(2 ** 2));
