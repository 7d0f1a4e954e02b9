# Each awaited delay starts only when the one before it ends, so a longer single delay lands in between.
async fn wait(ms) { return sleep(ms) }

async fn stoppingTrain(board) {
  for stop in 1..4 {
    await wait(stop * 10)
    push(board, "stop " + stop)
  }
}

async fn expressTrain(board) {
  await wait(45)
  push(board, "express")
}

# Prints a list of strings as Node's console does.
fn inspect(list) {
  if len(list) == 0 { return "[]" }
  return "[ '" + join(list, "', '") + "' ]"
}

let board = []
all([stoppingTrain(board), expressTrain(board)]).then { log inspect(board) }
log inspect(board)
