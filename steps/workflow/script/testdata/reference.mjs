// A plain runtime for Node to compare with. It reads script bodies as a JSON list
// and prints what each did. Its agents are those of echo in run_test.go.
import { readFileSync } from 'node:fs'

const AsyncFunction = (async () => {}).constructor
const settled = () => new Promise(setImmediate)
const failure = (name, message) => ({ name, message })

async function run(body, { args, total, concurrency }) {
  const calls = [], logs = [], phases = [], queue = [], refusals = []
  let events = [], now = 0, spent = 0, busy = 0, order = 0
  const exhausted = () => spent >= total
  const refuse = call => refusals.push(() => call.reject(failure('WorkflowBudgetExceededError', 'spent')))

  function startQueued() {
    while (busy < concurrency && queue.length) {
      const call = queue.shift(), { prompt } = call
      if (exhausted()) { refuse(call); continue }
      busy++
      calls.push(`${prompt} in ${call.phase}`)
      events.push({ at: now + (/^\d+ms$/.test(prompt) ? parseInt(prompt) : 0), timer: 0, order: order++, fire() {
        if (prompt !== 'null' && prompt !== 'reject') spent += 100
        busy--
        startQueued()
        if (prompt === 'reject') call.reject(failure('Busy', 'try later'))
        else call.resolve(prompt === 'null' ? null : prompt)
      } })
    }
  }

  async function fanOut(name, items, stages) {
    if (items.length && exhausted()) throw failure('WorkflowBudgetExceededError', 'spent')
    await null
    let left = items.length
    const results = []
    if (left) await new Promise(finish => items.forEach(async (item, i) => {
      try {
        results[i] = item
        for (const stage of stages) if ((results[i] = await stage(results[i], item, i)) === null) break
      } catch {
        logs.push(`${name}[${i}] failed`)
        results[i] = null
      }
      if (--left === 0) finish()
    }))
    return structuredClone(results)
  }

  const globals = {
    args,
    agent: prompt => new Promise((resolve, reject) => {
      const call = { prompt: String(prompt), phase: phases.at(-1) ?? '', resolve, reject }
      if (exhausted()) return refuse(call)
      queue.push(call)
      startQueued()
    }),
    parallel: thunks => fanOut('parallel', thunks, [thunk => thunk()]),
    pipeline: (items, ...stages) => fanOut('pipeline', items, stages),
    phase: title => { phases.push(String(title)) },
    log: text => { logs.push(String(text)) },
    budget: { total, spent: () => spent, remaining: () => Math.max(total - spent, 0) },
    setTimeout: (fire, ms) => { events.push({ at: now + ms, timer: 1, order: order++, fire }) },
  }

  let outcome
  const end = (result, error) => { outcome = JSON.stringify({ result: result ?? null, error, calls, logs, phases, spent, ms: now }) }
  new AsyncFunction(...Object.keys(globals), `'use strict';${body}`)(...Object.values(globals)).then(result => end(result, ''), e => end(null, e.name))
  for (await settled(); !outcome; await settled()) {
    if (refusals.length) { refusals.shift()(); continue }
    events.sort((a, b) => a.at - b.at || a.timer - b.timer || a.order - b.order)
    const next = events.shift()
    now = next.at
    next.fire()
  }
  return outcome
}

for (const event of ['unhandledRejection', 'rejectionHandled']) process.on(event, () => {})
for (const { body, ...options } of JSON.parse(readFileSync(0, 'utf8'))) console.log(await run(body, options))
