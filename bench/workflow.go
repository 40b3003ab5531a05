package main

import "fmt"

func workflowRaces() []Race {
	return []Race{
		{"workflow", "20 cases of a Workflow script", func(d *Desk) []Tool {
			return []Tool{workflowPlan(d, 20), nodeTest(d, 20)}
		}},
		growing("workflow-growth", "1,000 cases of a Workflow script", 1000, workflowPlan).under(150),
		{"workflow-sweep", "failure sweep over 500 agent calls", func(d *Desk) []Tool {
			// Each call's failure needs a run of all the calls after it: the work itself is quadratic.
			return growth(d, workflowSweep, 500)
		}},
	}
}

// Case i of both tools reviews i%5+1 files, with two agents for each, and checks
// the result, the phases and the number of calls.
const workflowScript = `export const meta = { name: 'review', description: 'Review files, then verify each finding' }
const FINDING = { type: 'object', properties: { bug: { type: 'string' } }, required: ['bug'] }
const VERDICT = { type: 'object', properties: { real: { type: 'boolean' } }, required: ['real'] }
phase('Review')
const files = Array.from({ length: args.files }, (_, i) => 'file' + i)
const verdicts = await pipeline(files,
  file => agent('Review ' + file, { label: 'review:' + file, schema: FINDING }),
  (found, file) => agent('Refute ' + found.bug, { label: 'verify:' + file, schema: VERDICT }))
phase('Report')
return { real: verdicts.filter(v => v?.real).length }
`

func workflowPlan(d *Desk, cases int) Tool {
	d.Write("review.js", workflowScript)
	return d.Cliplan(cases, "run", d.Write(fmt.Sprintf("workflow%d.hcl", cases), fmt.Sprintf(`
workflow "review" {
  script = "review.js"
  mock "review:*" { return = { bug = "typo" } }
  mock "verify:*" { return = { real = true } }
  case "files" {
    for_each = range(%d)
    args     = { files = each.value %% 5 + 1 }
    expect {
      result = { real = each.value %% 5 + 1 }
      phases = ["Review", "Report"]
      agent "verify:*" { count = each.value %% 5 + 1 }
    }
  }
}
`, cases)))
}

func workflowSweep(d *Desk, calls int) Tool {
	d.Write("review.js", workflowScript)
	return d.Cliplan(1, "run", d.Write(fmt.Sprintf("sweep%d.hcl", calls), fmt.Sprintf(`
workflow "review" {
  script = "review.js"
  mock "*" { synthesize = true }
  case "sweep" {
    args  = { files = %d }
    sweep = true
  }
}
`, calls/2)))
}

// nodeTest is the least that a harness can do: one test file, the script compiled
// once, and no schemas, limits or coverage.
func nodeTest(d *Desk, cases int) Tool {
	suite := d.Write("review.test.mjs", fmt.Sprintf(`
import test from 'node:test'
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'

const body = readFileSync('review.js', 'utf8').replace('export const meta', 'const meta')
const script = new (async () => {}).constructor('args', 'agent', 'pipeline', 'phase', body)
const pipeline = (items, ...stages) => Promise.all(items.map(async item => {
  let result = item
  for (const stage of stages) result = await stage(result, item)
  return result
}))

for (let i = 0; i < %d; i++) test('case' + i, async () => {
  const files = i %% 5 + 1, phases = [], labels = []
  const agent = async (_, { label }) => (labels.push(label), label.startsWith('review:') ? { bug: 'typo' } : { real: true })
  assert.deepEqual(await script({ files }, agent, pipeline, title => phases.push(title)), { real: files })
  assert.deepEqual(phases, ['Review', 'Report'])
  assert.equal(labels.filter(label => label.startsWith('verify:')).length, files)
})
`, cases))
	return Find(Tool{
		Name: "node --test", Args: []string{"node", "--test", "--test-reporter=tap", suite},
		Cases: cases, Passed: Lines(`^\s*ok \d+ - case\d+$`), Target: Target{Faster: 10},
	}, "install Node.js")
}
