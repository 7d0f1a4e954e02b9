let problem = error("why")
log problem, problem.name, problem.message, problem["message"], keys(problem), problem.code, problem.stack
log error(nil), error(1), error(["a"]).message, error(problem), problem == error("why")
problem.name = "Custom"; problem.message += " not"; problem.code = 7
log problem, keys(problem), problem.code, "joined: " + problem
log {name: "Error", message: "only a record"}

for value in [nil, false, 0, "text", [1], {a: 1}, fn() { }, problem] {
  try { throw value } catch as caught { log caught, caught == value }
}
try { nil() } catch as caught { log caught.name, "/", caught.message, keys(caught) }
