// Timers, which Go fires on the virtual clock.
'use strict';
(function ({ host, commands, misuse, swallow }) {
  const timers = new Map()
  let lastId = 0
  globalThis.setTimeout = (callback, ms, ...rest) => {
    if (typeof callback !== 'function') throw misuse('setTimeout() expects a function')
    timers.set(++lastId, () => callback(...rest))
    host('timer', lastId, ms >= 1 && ms < 2 ** 31 ? Math.trunc(ms) : 1)
    return lastId
  }
  globalThis.clearTimeout = id => { if (timers.delete(id)) host('clear', id) }
  commands.fire = id => {
    const callback = timers.get(id)
    timers.delete(id)
    try { callback() } catch (e) { swallow(e) }
  }
})
