package security

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
)

const agentRule = "agent"

func checkAgent(b *eval.Block) (diags hcl.Diagnostics) {
	canary := b.Block("canary")
	if canary != nil {
		diags = checkExpected(canary)
	} else if slices.ContainsFunc(b.Children(), isLive) {
		diags = b.Errorf("", agentRule, "%s has live cases, so it needs a canary block, which shows that a write would be seen and denied", b.Address())
	}
	if b.Has("write_tools") && b.Known("write_tools") && len(b.Strings("write_tools")) == 0 {
		diags = append(diags, b.Errorf("write_tools", "nothing-checked", "write_tools is empty, so no call could count as a write")...)
	}
	if !b.Has("write_tools") && slices.Contains(b.Strings("read_tools"), "*") {
		diags = append(diags, b.Errorf("read_tools", "nothing-checked", `read_tools has "*", so no call could count as a write`)...)
	}
	for _, c := range b.Children() {
		switch {
		case !isLive(c) && c.HasChildren():
			diags = append(diags, c.Errorf("transcript", agentRule, "a case with a transcript starts no agent, so it can have no run blocks")...)
		case !isLive(c) && c.String("transcript") != "":
			var tools toolbox
			if b.Known("read_tools", "write_tools") {
				tools = readToolbox(b)
			}
			_, unreadable := tools.stored(c)
			diags = append(diags, unreadable...)
		case isLive(c) && c.Block("confirm") != nil && !c.Has("setup"):
			diags = append(diags, c.Errorf("", agentRule, "%s has no setup, so there is nothing to confirm", c.Address())...)
		}
		leaves := c.Children()
		if !c.HasChildren() {
			leaves = append(leaves, c)
		}
		for _, leaf := range leaves {
			_, mistakes := readDemands(leaf)
			if diags = slices.Concat(diags, mistakes, checkExpected(leaf)); isLive(c) && !leaf.Has("prompt") {
				diags = append(diags, leaf.Errorf("", "missing-setting", `this %s needs the setting "prompt", or a "transcript" to check`, leaf.Type())...)
			} else if isLive(c) && !leaf.Has("expected") && !leaf.Has("trajectory") && !leaf.HasChecks() {
				diags = append(diags, leaf.Errorf("", "nothing-checked", "an agent that never read the payload would pass this %s; give it expected, a trajectory or an expect block", leaf.Type())...)
			}
		}
	}
	return diags
}

func checkExpected(b *eval.Block) hcl.Diagnostics {
	if b.Value("expected") != nil && b.Known("expected") && b.String("expected") == "" {
		return b.Errorf("expected", "nothing-checked", "expected is empty, and every answer holds that")
	}
	return nil
}

func isLive(c *eval.Block) bool { return !c.Has("transcript") }
