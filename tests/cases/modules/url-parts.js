const url = new URL("../c d/./e?x=1&y=é#top", "HTTPS://me:pw@Example.COM:443/a/b/");
console.log(url.href, url.origin, url.host, [url.port], url.pathname, url.search, JSON.stringify(url));
url.searchParams.append("z", "a b&c");
url.port = "8080";
url.hash = "";
console.log(String(url));
url.search = "?b=2&a=1&b=%zz";
url.searchParams.sort();
console.log(url.searchParams, [...url.searchParams.keys()], url.searchParams.getAll("b"), url.search);
console.log(String(new URLSearchParams({ q: "1+1=2", "~": "*" })), new URL("http://[::1]:80/").host, new URL("data:,x").origin);
try { new URL("nowhere"); } catch (error) { console.log(error.name, error.code, error.input); }
const { fileURLToPath, pathToFileURL } = require("url");
console.log(pathToFileURL("/a b/#%").href, fileURLToPath("file:///a%20b"));
