// The script's side of the runtime. It installs the globals and returns the commands
// that Go calls. `host` is the way back; serve.go lists its requests.
// What few scripts use is in parts/.
(function (host, counterCount) {
  'use strict'
  const G = globalThis, { Array, Error, Map, Promise, String } = G // a script may replace these
  const { stringify } = JSON, { keys, defineProperty } = Object, { isArray } = Array
  const MAX_ITEMS = 4096
  const hide = (name, value, on = G) => defineProperty(on, name, { value, writable: true, configurable: true })
  const here = () => new Error().stack
  const isObject = v => typeof v === 'object' && v !== null
  // The engine's errors for its limits are RangeErrors in the real one.
  hide('name', 'RangeError', Object.setPrototypeOf(InternalError.prototype, RangeError.prototype))
  delete G.InternalError
  delete G.WeakRef

  // Errors. The runtime's own come from another realm, so they are no instances
  // of the script's Error.
  const origins = new WeakMap()
  const foreignError = { toString() { return `${this.name}: ${this.message}` } }
  function runtimeError(name, message, stack, origin) {
    const e = { __proto__: foreignError }
    hide('name', name, e)
    hide('message', message, e)
    hide('stack', `${name}: ${message}\n${stack}`, e)
    origins.set(e, origin)
    return e
  }
  const misuse = message => runtimeError('TypeError', message, here(), 'bug')

  const thrownValues = new Map()
  defineProperty(G, '__wRg$t', {
    set(e) {
      if (!(e instanceof Error)) thrownValues.set(e, here())
      else if (!origins.has(e)) origins.set(e, 'thrown')
    },
  })

  function describe(e) {
    const origin = origins.get(e) ?? (thrownValues.has(e) || !(e instanceof Error) ? 'thrown' : 'bug')
    let stack = thrownValues.get(e) ?? ''
    try { // anything may be thrown, getters that throw included
      stack ||= String(e?.stack ?? '')
      if (typeof e?.message === 'string') return [String(e.name ?? ''), String(e.message), stack, origin]
      return ['', String(isObject(e) ? stringify(e) : e), stack, origin]
    } catch {
      return ['', '[object Object]', stack, origin]
    }
  }

  const swallow = e => { host('swallowed', ...describe(e)) }

  // What crosses to or from the runtime keeps only its own enumerable data.
  function copy(v, seen) {
    if (typeof v === 'function') return undefined
    if (!isObject(v)) return v
    let out = seen?.get(v)
    if (out) return out
    const list = isArray(v), names = keys(v)
    out = list ? new Array(v.length) : {}
    seen = (seen ?? new Map()).set(v, out)
    for (let i = 0; i < names.length; i++) {
      const key = names[i]
      let member = v[key]
      if (typeof member === 'function' && !list) continue
      if (typeof member === 'object' || typeof member === 'function') member = copy(member, seen)
      if (key === '__proto__') defineProperty(out, key, { value: member, enumerable: true, writable: true, configurable: true })
      else out[key] = member
    }
    return out
  }
  const toJSON = v => stringify(copy(v))

  // Go makes the promise of a call, and settles it on a later turn.
  const untakable = (name, e) => Promise.reject(misuse(`${name}() cannot take this: ${e?.message}`))

  // A schema travels apart from the other options, so that Go knows one it has read
  // before. One that nothing can change is turned into text only once.
  const fixedSchemas = new WeakMap()
  defineProperty(G, '__wRg$f', { set(schema) { fixedSchemas.set(schema, '') } })
  let placed
  G.agent = (prompt, options) => {
    try {
      const rest = typeof options === 'object' && !isArray(options) ? { ...options } : {}, { schema } = rest
      let text = ''
      if (typeof schema === 'object' && schema) {
        rest.schema = 0
        const known = fixedSchemas.get(schema)
        text = known || (stringify(schema) ?? 'null')
        if (known === '') fixedSchemas.set(schema, text)
      }
      return host('agent', placed ? new Error().stack : '', String(prompt), stringify(rest) ?? '0', text)
    } catch (e) {
      return untakable('agent', e)
    }
  }

  G.workflow = (target, args) => {
    try {
      const name = typeof target?.scriptPath === 'string' ? target.scriptPath : target
      if (typeof name !== 'string') throw new TypeError('it wants a name or { scriptPath }')
      return host('workflow', here(), name, toJSON(args) ?? '')
    } catch (e) {
      return untakable('workflow', e)
    }
  }

  // Place.EndsItem looks for the name __wRg$item in a stack.
  async function fanOut(name, items, stages, problem) {
    if (!isArray(items)) throw misuse(`${name}() expects an array as its first argument`)
    if (items.length > MAX_ITEMS) throw misuse(`${name}() was given ${items.length} items, and the most is ${MAX_ITEMS}`)
    if (problem) throw misuse(problem)
    const results = [...items], exhausted = results.length > 0 && host('exhausted')
    if (exhausted) throw runtimeError('WorkflowBudgetExceededError', exhausted, here(), 'runtime')
    await null // nothing starts before the call returns
    let left = results.length, finish
    async function __wRg$item(item, i) {
      let result = item
      try {
        for (let n = 0; n < stages.length; n++) {
          const stage = stages[n]
          if ((result = await stage(result, item, i)) === null) break
        }
      } catch (e) {
        const fault = describe(e)
        host('log', `${name}[${i}] failed: ${fault[1]}`)
        host('swallowed', ...fault)
        result = null
      }
      results[i] = result
      if (--left === 0) finish()
    }
    if (left > 0) await new Promise(resolve => { finish = resolve; results.forEach(__wRg$item) })
    return copy(results)
  }
  const allFunctions = list => list.findIndex(f => typeof f !== 'function') < 0

  G.parallel = thunks => fanOut('parallel', thunks, [function __wRg$item(thunk) { return thunk() }],
    isArray(thunks) && !allFunctions(thunks) && 'parallel() expects an array of functions, not promises: wrap each call as () => agent(...)')

  G.pipeline = (items, ...stages) => fanOut('pipeline', items, stages.length ? stages : [item => item],
    !allFunctions(stages) && 'pipeline() expects each stage to be a function: pipeline(items, first, second)')

  const logText = v => isObject(v) ? '[object Object]' : typeof v === 'function' ? '[function]' : String(v)
  G.phase = title => { host('phase', logText(title)) }
  G.log = message => { host('log', logText(message)) }

  const functionText = Function.prototype.toString
  hide('toString', function () { return host('source', functionText.call(this)) }, Function.prototype)

  const counters = new Float64Array(counterCount)
  hide('__wRg$c', counters)

  let body
  const commands = {
    counters: counters.buffer,
    swallow, runtimeError,
    add(part) { part({ host, hide, here, commands, misuse, swallow, origins, logText }) },
    load(script) { body = script },
    start(args, total, withPlaces) {
      placed = withPlaces
      G.args = args
      const spent = () => host('spent')
      G.budget = Object.freeze({ total, spent, remaining: () => total === null ? Infinity : Math.max(total - spent(), 0) })
      body().then(result => {
        if (typeof result === 'function') throw misuse('the result of a workflow cannot be a function')
        let text
        try { text = toJSON(result) } catch (e) { throw misuse(`the result of a workflow must be JSON: ${e?.message}`) }
        host('return', text ?? 'null')
      }).catch(e => host('throw', ...describe(e)))
    },
  }
  return commands
})
