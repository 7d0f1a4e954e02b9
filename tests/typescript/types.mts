import type { X } from "y";
import { type Stats, readFileSync } from "node:fs";
interface A { b: string }
type U<T> = T | null
abstract class Base<T> implements A { b!: string; private static readonly z?: number = 1; abstract m(): void; [k: string]: any
  x = 1; y = 2; constructor(_: number) {} }
class D extends Base<number> { declare q: string; override m(this: D, a?: number, { c }: { c?: 1 } = {}): void { console.log(this.x, this.y, a!) }
  constructor(w?) { super(1) } }
function f(a: string): void;
function f<T>(a: T, b?): void { console.log(a as unknown as string, b satisfies any) }
const g = async <T,>(a: T): Promise<
  T> => await a;
let v!: number;
declare const zz: 1;
new D().m(); f<string>("s"); console.log(await g<number>(3));
export type { A };
