# A chainable object collects steps synchronously and starts them from a timer, so a late step can jump the queue.
fn robot(name) {
  let steps = []
  let self = {}
  fn advance() {
    let step = shift(steps)
    if step { step(advance) }
  }
  self.say = fn(text) {
    push(steps, fn(go) {
      log text
      go()
    })
    return self
  }
  self.charge = fn(units, urgent) {
    fn step(go) {
      timeout units * 5 {
        log "充电", units, "格"
        go()
      }
    }
    if urgent {
      let later = steps
      steps = [step]
      for waiting in later { push(steps, waiting) }
    } else {
      push(steps, step)
    }
    return self
  }
  self.say(name + " 已启动")
  timeout 0 { advance() }
  return self
}

robot("甲").say("甲 扫地").charge(2).say("甲 拖地").charge(4, true)
robot("乙").say("乙 浇花")
log "安排完毕"
