// Without a locale, `localeCompare` sorts ASCII by the root collation.
const characters = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));
console.log(characters.sort((a, b) => a.localeCompare(b)).join(""));
const words = ["b", "B", "a", "A", "ab", "aB", "Ab", "a b", "a-b", "a_b", "a10", "a2", "", "abc", "ABD", "\ta"];
console.log(JSON.stringify(words.sort((a, b) => a.localeCompare(b))), "a".localeCompare("a"), "a".localeCompare("B"));
