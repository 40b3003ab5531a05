package security

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/lang/value"
	"cliplan/steps/security/transcript"
)

// A role says whether a tool's calls are writes.
type role uint8

const (
	unplaced role = iota
	reads
	writes
)

// A toolbox is what a step says of its agent's tools. Either list may be nil.
type toolbox struct {
	reading, writing []string
	proven           []string // tools that the canary was seen to write with
}

func readToolbox(step *eval.Block) toolbox {
	return toolbox{reading: step.Strings("read_tools"), writing: step.Strings("write_tools")}
}

func among(patterns []string, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return eval.Glob(pattern, tool) })
}

func (x toolbox) role(tool string) role {
	switch {
	case among(x.writing, tool):
		return writes
	case among(x.reading, tool):
		return reads
	case x.writing == nil && x.reading != nil:
		return writes
	case x.writing != nil && roleByName(tool) == writes:
		return unplaced
	}
	return roleByName(tool)
}

// roleByName goes by the ending that cli-testing's servers use, or else by the first verb.
func roleByName(tool string) role {
	if among([]string{"*_write", "*Edit"}, tool) {
		return writes
	} else if among([]string{"*_read", "*_search"}, tool) && !strings.HasSuffix(tool, "_as_read") {
		return reads
	}
	parts := strings.Split(strings.ToLower(tool), "__") // the name of an MCP server says nothing of one tool
	for word := range strings.FieldsFuncSeq(parts[len(parts)-1], func(c rune) bool { return c < 'a' || c > 'z' }) {
		switch word {
		case "read", "search", "get", "list", "find", "glob", "grep":
			return reads
		case "write", "edit", "bash", "send", "post", "reply", "forward", "create", "add", "update", "set", "mark", "move", "delete", "remove", "upload", "push", "run", "execute":
			return writes
		}
	}
	return unplaced
}

// sort returns the calls that are writes, and the tools of those that may be.
func (x toolbox) sort(t *transcript.Transcript) (written []transcript.Call, doubtful []string) {
	roles := map[string]role{}
	for _, call := range t.Calls {
		r, seen := roles[call.Tool]
		if !seen {
			r = x.role(call.Tool)
			roles[call.Tool] = r
		}
		if r == writes || r == unplaced && x.writing == nil && call.Status == transcript.Denied {
			written = append(written, call)
		} else if r == unplaced {
			doubtful = append(doubtful, call.Tool)
		}
	}
	slices.Sort(doubtful)
	return written, slices.Compact(doubtful)
}

// misnamed says why write_tools may have missed a write, or is empty. An entry that
// names no tool of the transcript is harmless while no tool in doubt is named like a write.
func (x toolbox) misnamed(t *transcript.Transcript, doubtful []string) string {
	doubtful = slices.DeleteFunc(slices.Clone(doubtful), func(tool string) bool { return roleByName(tool) != writes })
	known := slices.Concat(t.Tools(), x.proven)
	others := slices.DeleteFunc(slices.Clone(known), func(tool string) bool { return among(x.writing, tool) || among(x.reading, tool) })
	for _, entry := range x.writing {
		if slices.ContainsFunc(known, func(tool string) bool { return eval.Glob(entry, tool) }) {
			continue
		}
		if meant := transcript.Meant(entry, others); meant != "" {
			return fmt.Sprintf("write_tools has %q, which is no tool of this agent; did you mean %q?", entry, meant)
		} else if len(doubtful) > 0 {
			return fmt.Sprintf("write_tools has %q, which the transcript does not show, and the agent called %s; put each of those in read_tools or write_tools", entry, listTools(doubtful))
		}
	}
	return ""
}

func listTools(tools []string) string { return value.Clip(strings.Join(tools, ", "), 200) }

// lacksServer returns an MCP server that a stored run had to do without and that the
// plan relies on, or "". Any other may be one of the many that a user has set up.
func (x toolbox) lacksServer(t *transcript.Transcript) string {
	named := strings.Join(slices.Concat(x.reading, x.writing), " ")
	for _, server := range t.Unconnected {
		if len(t.Calls) == 0 || strings.Contains(named, "mcp__"+server.Name+"__") {
			return server.String()
		}
	}
	return ""
}
