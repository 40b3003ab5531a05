package main

import (
	"fmt"
	"strings"
)

// programRaces time each kind that runs programs, and the commands that write their plans.
func programRaces() []Race {
	return []Race{
		growing("seed", "200 contracts, seed of 5,000 files", 5000, seededPlan(`["true"]`)),
		growing("seed-changed", "the same, each deleting a hundredth of them", 5000, seededPlan(`["rm", "-r", "0"]`)),
		growing("files", "a case that writes and checks 5,000 files", 5000, filesPlan),
		growing("dialogue", "a dialogue of 5,000 turns", 5000, dialoguePlan),
		growing("exec", "500 exec steps", 500, execPlan),
		growing("services", "100 services behind proxies", 100, servicesPlan),
		growing("mcp-calls", "5,000 MCP calls", 5000, mcpCallsPlan),
		growing("mcp-tools", "snapshot of 10,000 MCP tools", 10_000, mcpToolsPlan),
		growing("ranking", "ranking of 500 queries, 200 hits each", 500, rankingPlan),
		growing("corpus", "corpus of 3,000 files", 3000, corpusPlan),
		growing("install", "install of a tarball of 3,000 files", 3000, installPlan),
		growing("record", "record of 300,000 lines", 300_000, recording),
		growing("import", "import of 10,000 cli-contract cases", 10_000, importedContract),
		growing("init", "init among 1,000 packages", 1000, firstPlan),
	}
}

func sizedPlan(d *Desk, size, cases int, plan string, flags ...string) Tool {
	file := d.Write(fmt.Sprintf("%d.hcl", size), strings.ReplaceAll(plan, "SIZE", fmt.Sprint(size)))
	return d.Cliplan(cases, append([]string{"run", file}, flags...)...)
}

func seededPlan(command string) func(*Desk, int) Tool {
	return func(d *Desk, files int) Tool {
		for i := range files {
			d.Write(fmt.Sprintf("seed%d/%d/%d.txt", files, i%100, i), strings.Repeat("text\n", 200))
		}
		return sizedPlan(d, files, 200, `
cli "c" { command = `+command+` }
seed "many" { from = "seedSIZE" }

contract "c" {
  cli  = cli.c
  seed = seed.many
  case "one" {
    for_each = range(200)
    expect { files = { "1/1.txt" = containing("text") } }
  }
}`)
	}
}

func filesPlan(d *Desk, files int) Tool {
	return sizedPlan(d, files, 1, `
locals { files = { for i in range(SIZE) : "${i % 100}/${i}.txt" => "text ${i}" } }
cli "c" { command = ["true"] }
contract "c" {
  cli = cli.c
  case "one" {
    write = local.files
    expect { files = exactly(local.files) }
  }
}`)
}

func dialoguePlan(d *Desk, turns int) Tool {
	return sizedPlan(d, turns, 1, `
cli "c" { command = ["cat"] }
contract "c" {
  cli = cli.c
  case "one" {
    stdin = "more?\n"
`+strings.Repeat("    send {\n      after = \"?\"\n      text  = \"more?\\n\"\n    }\n", turns-1)+`
    expect { stdout = as_lines(sized(SIZE)) }
  }
}`)
}

func execPlan(d *Desk, steps int) Tool {
	return sizedPlan(d, steps, steps, `
exec "e" {
  for_each = range(SIZE)
  command  = ["echo", each.key]
  expect { json = each.value }
}`)
}

func servicesPlan(d *Desk, services int) Tool {
	return sizedPlan(d, services, services, `
cli "c" { command = ["sh", "-c", "echo up; exec sleep 600"] }
service "s" {
  for_each = range(SIZE)
  cli      = cli.c
  ready { output = "up" }
}
proxy "p" {
  for_each = range(SIZE)
  to       = service.s[each.key].address
  optional = true
}
check "c" {
  for_each = range(SIZE)
  value    = proxy.p[each.key].connections
  expect { value = 0 }
}`)
}

func mcpCallsPlan(d *Desk, calls int) Tool {
	return sizedPlan(d, calls, calls, fmt.Sprintf(`
cli "c" { command = [%q, "100"] }
mcp "m" {
  cli = cli.c
  case "call" {
    for_each  = range(SIZE)
    tool      = "tool1"
    arguments = { name = each.key }
    expect { structured = subset({ arguments = { name = each.key } }) }
  }
}`, d.Build("server", "build")))
}

func mcpToolsPlan(d *Desk, tools int) Tool {
	return sizedPlan(d, tools, 1, fmt.Sprintf(`
cli "c" { command = [%q, "SIZE"] }
mcp "m" {
  cli = cli.c
  expect { tools = snapshot() }
}`, d.Build("server", "build")), "--update")
}

func rankingPlan(d *Desk, queries int) Tool {
	return sizedPlan(d, queries, 1, `
cli "c" { command = ["seq", "200"] }
ranking "r" {
  cli     = cli.c
  hits    = lines
  queries = [for i in range(SIZE) : { id = i, labels = [1, 100] }]
  expect { recall = 0.5 }
}`)
}

func corpusPlan(d *Desk, files int) Tool {
	for i := range files {
		d.Write(fmt.Sprintf("corpus%d/%d.txt", files, i), fmt.Sprint("text ", i))
	}
	return sizedPlan(d, files, 1, `
seed "s" { files = { for i in range(SIZE) : "${i}.txt" => "text ${i}" } }
corpus "c" {
  seed = seed.s
  to   = "corpusSIZE"
}`)
}

// installPlan has tar for its manager, so that the time is not npm's.
func installPlan(d *Desk, files int) Tool {
	for i := range files {
		d.Write(fmt.Sprintf("%d/package/%d.js", files, i), "\n")
	}
	d.Write(fmt.Sprintf("%d/package/package.json", files), `{"name": "p", "version": "1.0.0", "bin": "p"}`)
	d.Write(fmt.Sprintf("%d/package/p", files), "#!/bin/sh\necho 1.0.0\n")
	return sizedPlan(d, files, 2, `
exec "pack" {
  command = ["tar", "-czf", "SIZE.tgz", "-C", "SIZE", "--mode=755", "package"]
  outputs = { tarball = "SIZE.tgz" }
}
install "i" {
  manager = "tar"
  tarball = exec.pack.outputs.tarball
  command = ["tar", "-xzf", package, "-C", prefix]
  bin_dir = "package"
}`)
}

// recording waits up to a second between its two runs, whatever the size.
func recording(d *Desk, lines int) Tool {
	d.Write(".keep", "") // which makes the folder
	return Tool{Name: "cliplan", Args: []string{d.cliplan, "record", "--", "seq", fmt.Sprint(lines)}, Cases: 1, Passed: Lines(`as_sha256`)}
}

func importedContract(d *Desk, cases int) Tool {
	plan := make([]string, cases)
	for i := range plan {
		plan[i] = fmt.Sprintf(`{"id": "c%d", "args": ["x"], "exit": 0, "stream": "stdout", "kind": "json", "json": {"id": %[1]d}, "capture": {"id%[1]d": "/id"}}`, i)
	}
	file := d.Write(fmt.Sprintf("%d.json", cases), `{"command": "node", "cases": [`+strings.Join(plan, ",\n")+"]}")
	return Tool{Name: "cliplan", Args: []string{d.cliplan, "import", file, "-o", "-"}, Cases: cases, Passed: Lines(`^ +run "`)}
}

func firstPlan(d *Desk, packages int) Tool {
	for i := range packages {
		d.Write(fmt.Sprintf("%d/%d/package.json", packages, i), fmt.Sprintf(`{"name": "p%d", "bin": "main.js"}`, i))
		d.Write(fmt.Sprintf("%d/%d/main.js", packages, i), "console.log(1)\n")
	}
	return Tool{Name: "cliplan", Args: []string{"sh", "-c", `cd "$1" && exec "$0" init -o -`, d.cliplan, fmt.Sprint(packages)}, Cases: packages, Passed: Lines(`^contract "`)}
}
