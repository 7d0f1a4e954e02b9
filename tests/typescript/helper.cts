exports.double = (value: number): number => 2 * value;
