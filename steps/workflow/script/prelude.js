// The script's side of the runtime. It installs the globals and returns the commands
// that Go calls. `host` is the way back; serve.go lists its requests.
// What few scripts use is in parts/.
(function (host, counterCount) {
  'use strict'
  const G = globalThis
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
  const misuse = (message, stack = here()) => runtimeError('TypeError', message, stack, 'bug')

  const thrownValues = new Map()
  defineProperty(G, '__wRg$t', {
    set(e) {
      if (!(e instanceof Error)) thrownValues.set(e, here())
      else if (!origins.has(e)) origins.set(e, 'thrown')
    },
  })

  function describe(e) {
    const origin = origins.get(e) ?? (thrownValues.has(e) || !(e instanceof Error) ? 'thrown' : 'bug')
    const stack = thrownValues.get(e) ?? String(e?.stack ?? '')
    if (typeof e?.message === 'string') return [String(e.name ?? ''), e.message, stack, origin]
    let text
    try { text = isObject(e) ? stringify(e) : String(e) } catch { text = '[object Object]' }
    return ['', text, stack, origin]
  }

  const swallow = e => { host('swallowed', ...describe(e)) }

  // What crosses to or from the runtime keeps only its own enumerable data.
  function copy(v, seen = new Map()) {
    if (typeof v === 'function') return undefined
    if (!isObject(v)) return v
    if (seen.has(v)) return seen.get(v)
    const out = isArray(v) ? new Array(v.length) : {}
    seen.set(v, out)
    for (const key of keys(v)) {
      const member = v[key]
      if (typeof member === 'function' && !isArray(v)) continue
      if (key === '__proto__') defineProperty(out, key, { value: copy(member, seen), enumerable: true, writable: true, configurable: true })
      else out[key] = copy(member, seen)
    }
    return out
  }
  const toJSON = v => stringify(copy(v))

  // Calls that Go settles on a later turn.
  const pending = new Map()
  let lastId = 0
  let asked
  const keepSettlers = (resolve, reject) => { asked = { resolve, reject, stack: '' } }
  function ask(request, send, first, second, stack) {
    const promise = new Promise(keepSettlers), call = asked, id = ++lastId
    call.stack = stack
    try {
      send(id, stack, first, second)
      pending.set(id, call)
    } catch (e) {
      call.reject(misuse(`${request}() cannot take this: ${e?.message}`, stack))
    }
    return promise
  }

  // A schema travels apart from the other options, so that Go knows one it has read
  // before. One that nothing can change is turned into text only once.
  const fixedSchemas = new WeakMap()
  defineProperty(G, '__wRg$f', { set(schema) { fixedSchemas.set(schema, '') } })
  function sendAgent(id, stack, prompt, options) {
    const rest = isObject(options) && !isArray(options) ? { ...options } : {}, { schema } = rest
    let text = ''
    if (isObject(schema)) {
      rest.schema = 0
      const known = fixedSchemas.get(schema)
      text = known || (stringify(schema) ?? 'null')
      if (known === '') fixedSchemas.set(schema, text)
    }
    host('agent', id, stack, String(prompt), stringify(rest), text)
  }
  let placed
  G.agent = (prompt, options) => ask('agent', sendAgent, prompt, options, placed ? new Error().stack : '')

  function sendWorkflow(id, stack, target, args) {
    const byPath = typeof target?.scriptPath === 'string'
    if (!byPath && typeof target !== 'string') throw new TypeError('it wants a name or { scriptPath }')
    host('workflow', id, stack, byPath ? target.scriptPath : target, toJSON(args) ?? '')
  }
  G.workflow = (target, args) => ask('workflow', sendWorkflow, target, args, here())

  async function fanOut(name, items, check, work) {
    const stack = here()
    if (!isArray(items)) throw misuse(`${name}() expects an array as its first argument`, stack)
    if (items.length > MAX_ITEMS) throw misuse(`${name}() was given ${items.length} items, and the most is ${MAX_ITEMS}`, stack)
    const list = Array.from(items), problem = check(list)
    if (problem) throw misuse(problem, stack)
    const exhausted = list.length > 0 && host('exhausted')
    if (exhausted) throw runtimeError('WorkflowBudgetExceededError', exhausted, stack, 'runtime')
    await null // nothing starts before the call returns
    return copy(await Promise.all(list.map(async (item, i) => {
      try {
        return await work(item, i)
      } catch (e) {
        const fault = describe(e)
        host('log', `${name}[${i}] failed: ${fault[1]}`)
        host('swallowed', ...fault)
        return null
      }
    })))
  }
  const allFunctions = list => list.every(f => typeof f === 'function')

  // Place.EndsItem looks for the name __wRg$item in a stack.
  G.parallel = thunks => fanOut('parallel', thunks,
    list => !allFunctions(list) && 'parallel() expects an array of functions, not promises: wrap each call as () => agent(...)',
    function __wRg$item(thunk) { return thunk() })

  G.pipeline = (items, ...stages) => fanOut('pipeline', items,
    () => !allFunctions(stages) && 'pipeline() expects each stage to be a function: pipeline(items, first, second)',
    async function __wRg$item(item, i) {
      let result = item
      for (let n = 0; n < stages.length; n++) {
        const stage = stages[n]
        result = await stage(result, item, i)
        if (result === null) break
      }
      return result
    })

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
    swallow,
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
    resolve(id, answer) {
      pending.get(id).resolve(answer)
      pending.delete(id)
    },
    reject(id, name, message, origin) {
      const { reject, stack } = pending.get(id)
      pending.delete(id)
      reject(runtimeError(name, message, stack, origin))
    },
  }
  return commands
})
