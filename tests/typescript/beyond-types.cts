enum Color { Red, Green = 2 ** 2 + 1, Blue, Both = Green | Blue }
const enum Word { Yes = "yes", "not quite" = "no" }
class Base { constructor(protected x: number, public readonly y = 2) {} }
class Derived extends Base {
  constructor(private z: string) {
    super(1)
  }
}
const { double } = require("./helper.cts");
console.log(Color, Word.Yes, Word["not quite"], JSON.stringify(new Derived("z"), ["x", "y", "z"]), double(<number>4));
