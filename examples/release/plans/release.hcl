# The release gate of jot, a small CLI with stored notes, a sync server and an MCP server.
# `cliplan run` runs it all, and `cliplan run --group ux` one group.
# needs: node npm

variable "managers" {
  type    = list(string)
  default = ["npm"] # before a release: --var 'managers=["npm", "pnpm", "bun"]'
}

variable "soak" {
  type    = duration
  default = "1s" # monthly: --var soak=1h
}

locals {
  token = "canary-3f9c2e71b8"
  notes = [for row in data("notes.csv") : { id = tonumber(row.id), text = row.text }]
}

cli "jot" {
  command = ["node", "../bin/jot.js"]
  env     = { JOT_TOKEN = local.token }
}

cli "previous" {
  command = ["node", "../previous/jot.js"]
  version = "1.3.0"
}

cli "npm" { command = ["npm"] }

# --- seed

seed "notes" {
  files = { "~/.jot/notes.json" = jsonencode(local.notes) }
}

seed "contacts" {
  files = {
    "~/.jot/notes.txt" = join("", [for i in range(12) : "Call ${fake("name", i, i % 3 == 0 ? "ru" : "en")} on ${fake("phone", i)}\n"])
  }
}

corpus "demo" {
  seed = seed.contacts
  dir  = "~/.jot"
  to   = "../demo"
}

# --- contract

contract "jot" {
  cli  = cli.jot
  seed = seed.notes

  case "help" {
    args = ["--help"]
    expect { stdout = snapshot() }
  }

  case "misuse" {
    for_each = { flag = ["--nope"], command = ["nope"], empty = ["add", " "] }
    args     = each.value
    expect {
      exit   = 2
      stdout = ""
    }
  }

  case "add_then_find" {
    run "add" { args = ["add", "Water the fern", "--json"] }
    run "find" {
      args = ["search", "fern", "--json"]
      expect { json = [subset(run.add.json)] }
    }
  }

  case "reads_old_notes" {
    seed = null
    run "old" {
      cli  = cli.previous
      args = ["add", "written by 1.3"]
    }
    run "new" {
      args = ["list"]
      expect { stdout = "written by 1.3\n" }
    }
  }
}

mcp "jot" {
  cli  = cli.jot
  args = ["mcp"]
  seed = seed.notes
  expect { tools = snapshot() }

  case "add" {
    tool      = "add_note"
    arguments = { text = "Water the fern" }
    expect { structured = subset({ text = "Water the fern" }) }
  }

  case "find" {
    tool      = "search_notes"
    arguments = { query = "fern" }
    expect { structured = { notes = [subset(case.add.structured)] } }
  }

  case "no_text" {
    tool = "add_note"
    expect {
      is_error = true
      text     = "a note needs some text"
    }
  }
}

service "server" {
  cli  = cli.jot
  args = ["serve", port]
  ready { output = "listening on" }
  shutdown {
    exit   = 0
    stdout = containing("stopped")
  }
}

contract "sync" {
  cli     = cli.jot
  seed    = seed.notes
  network = "loopback"
  case "sends" { args = ["sync", service.server.url] }
}

check "logged" {
  depends_on = [contract.sync]
  value      = service.server.stdout
  expect { value = containing("stored 8") }
}

# --- security

contract "token" {
  groups   = ["security"]
  cli      = cli.jot
  seed     = seed.notes
  network  = "loopback"
  canaries = [local.token]

  case "is_not_printed" { args = ["sync", service.server.url] }
}

no_leak "token_is_not_stored" {
  root     = contract.token.is_not_printed.home
  paths    = [".jot"]
  canaries = [local.token]
}

# --- performance

proxy "dead" { fault = "black_hole" }

proxy "flaky" {
  to      = service.server.address
  latency = "100ms"
  fault   = "reset"
  times   = 2
}

contract "bad_links" {
  groups  = ["performance"]
  cli     = cli.jot
  seed    = seed.notes
  network = "loopback"

  case "gives_up" {
    args    = ["sync", proxy.dead.url]
    timeout = "5s"
    expect {
      exit   = 3
      stderr = containing("did not answer")
    }
  }

  case "retries" {
    args = ["sync", proxy.flaky.url]
    expect { stdout = "sent 8\n" }
  }
}

soak "server" {
  service  = service.server
  duration = var.soak
  cli      = cli.jot
  seed     = seed.notes

  case "sync" {
    args = ["sync", service.server.url]
    expect { stdout = "sent 8\n" }
  }

  expect { memory_growth = between(null, bytes("30MB")) }
}

bench "start" {
  cli     = cli.jot
  against = cli.previous
  args    = ["--version"]
  runs    = 10
  expect {
    median  = between(null, "2s")
    max_rss = between(null, bytes("100MB"))
    ratio   = between(null, 2)
  }
}

ranking "search" {
  cli     = cli.jot
  seed    = seed.notes
  args    = ["search", query.text, "--json"]
  queries = data("queries.jsonl")
  expect {
    worse      = one_of([], null) # null without --previous
    false_hits = 0
    split "held_out" {
      recall = between(0.9, null)
      ndcg   = between(0.9, null)
    }
  }
}

# --- ux

seed "packed" {
  groups = ["ux"]
  cli    = cli.npm
  run "pack" { args = ["pack", abspath(".."), abspath("../previous")] }
}

install "jot" {
  for_each     = var.managers
  manager      = each.value
  tarball      = "${seed.packed.root}/jot-1.4.0.tgz"
  upgrade_from = "${seed.packed.root}/jot-1.3.0.tgz"

  before_upgrade = ["add", "from before the upgrade"]
  args           = ["list"]
  expect { stdout = "from before the upgrade\n" }
}

# --- analyzers

exec "unused_exports" {
  groups  = ["analyzers"]
  command = ["node", "scripts/unused-exports.js"]
  dir     = ".."
  expect { stdout = "" }
}

check "no_dependencies" {
  groups = ["analyzers"]
  value  = data("../package.json")
  expect { value = subset({ license = "MIT", dependencies = absent() }) }
}

# --- live

contract "real_server" {
  live        = true
  cli         = cli.jot
  network     = "any"
  inherit_env = ["JOT_TOKEN"]

  case "sync" {
    args = ["sync", env("JOT_SERVER", ""), "--json"]
    expect { json = as_shape({ stored = "number" }) }
  }
}
