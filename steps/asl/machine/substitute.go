package machine

import (
	"slices"
	"strings"

	"cliplan/lang/value"
)

// longestPlaceholder keeps the search for a closing brace from being quadratic.
const longestPlaceholder = 256

// placeholderAt returns the name of the placeholder that text starts with, or "".
// The ${} of States.Format and JSONata's ${"key": value} are none; Terraform's ${a ? b : c} is one.
func placeholderAt(text string) string {
	rest, opens := strings.CutPrefix(text[:min(len(text), longestPlaceholder)], "${")
	name, _, closes := strings.Cut(rest, "}")
	if !opens || !closes || name == "" || strings.ContainsAny(name, "{\"'`$\n") || strings.Count(name, ": ") > strings.Count(name, " ? ") {
		return ""
	}
	return name
}

// A filling records what became of the placeholders in one string.
type filling struct {
	whole    bool   // the string was one placeholder, so it may stand for a number or a boolean
	unfilled string // the first that has no value
}

// substitute fills the placeholders of a tree.
func (c *compiler) substitute(tree *value.Node) *value.Node {
	key := func(key string) string {
		text, _ := c.fill(key, "")
		return text
	}
	return rewrite(tree, key, func(n *value.Node) *value.Node {
		text, ok := n.Value.(value.String)
		if !ok || !strings.Contains(string(text), "${") {
			return n
		}
		name := placeholderAt(string(text))
		whole := name != "" && len(text) == len(name)+len("${}")
		field := ""
		if whole {
			field = n.Key
		}
		filled, unfilled := c.fill(string(text), field)
		result := &value.Node{Value: value.String(filled), Span: n.Span}
		if whole && unfilled == "" {
			given := c.lookUp(name)
			_, plainText := given.(value.String)
			switch kind := given.Kind(); {
			case n.Tag == bareTag && plainText:
				if parsed, err := value.ParseJSON(filled); err == nil {
					result = value.NodeOf(parsed, n.Span)
				}
			case n.Tag == bareTag, kind == value.ListKind, kind == value.ObjectKind:
				result = value.NodeOf(given, n.Span)
			}
		}
		result.Key, result.KeySpan = n.Key, n.KeySpan
		c.filled[result] = filling{whole, unfilled}
		return result
	})
}

// lookUp returns the value given for a placeholder, or nil.
func (c *compiler) lookUp(name string) value.Value {
	name = strings.TrimSpace(name)
	if v := c.options.Substitutions.Get(name); v != nil {
		c.sawPlaceholder(name)
		return c.insert(v)
	}
	if inner, ok := strings.CutPrefix(name, "jsonencode("); ok && strings.HasSuffix(inner, ")") {
		if v := c.lookUp(strings.TrimSuffix(inner, ")")); v != nil {
			return c.insert(value.String(value.JSON(v)))
		}
		return nil
	}
	c.sawPlaceholder(name)
	return nil
}

// maxInserted leaves room for a value that is looked up more than once for one place.
const maxInserted = 8 * maxDefinition

// insert returns v, or null once the definition is sure to be too large.
func (c *compiler) insert(v value.Value) value.Value {
	if c.inserted <= maxInserted {
		c.inserted += value.Size(v, maxInserted)
	}
	if c.inserted > maxInserted {
		return value.Null{}
	}
	return v
}

func (c *compiler) sawPlaceholder(name string) {
	if !c.placeholders[name] {
		c.placeholders[name] = true
		c.machine.Placeholders = append(c.machine.Placeholders, name)
	}
}

// fill replaces the placeholders in text, and names the first that had no value.
// When text is the whole value of a field, field names it.
func (c *compiler) fill(text, field string) (filled, unfilled string) {
	if !strings.Contains(text, "${") {
		return text, ""
	}
	var b strings.Builder
	for {
		at := strings.Index(text, "${")
		if at < 0 {
			return b.String() + text, unfilled
		}
		b.WriteString(text[:at])
		name := placeholderAt(text[at:])
		if name == "" {
			b.WriteString("${")
			text = text[at+2:]
			continue
		}
		switch given := c.lookUp(name).(type) {
		case nil:
			b.WriteString(plausible(strings.TrimSpace(name), field))
			if unfilled == "" {
				unfilled = name
			}
		case value.String:
			b.WriteString(string(given))
		default:
			b.WriteString(value.JSON(given))
		}
		text = text[at+len(name)+len("${}"):]
	}
}

// plausible returns a stand-in for a placeholder that has no value, going by its
// name and by the field that it fills.
func plausible(name, field string) string {
	lower := strings.ToLower(strings.NewReplacer("_", "", ":", "", "-", "", ".", "").Replace(name))
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(lower, s) })
	}
	arn := func(service, resource string) string {
		return "arn:aws:" + service + ":" + DefaultRegion + ":" + DefaultAccount + ":" + resource + name
	}
	switch {
	case field == "Resource":
		return arn("lambda", "function:")
	case ends("partition"):
		return "aws"
	case ends("region"):
		return DefaultRegion
	case ends("accountid", "account"):
		return DefaultAccount
	case ends("urlsuffix"):
		return "amazonaws.com"
	case field == "StateMachineArn":
		return arn("states", "stateMachine:")
	case field == "TopicArn":
		return arn("sns", "")
	case strings.HasSuffix(field, "RoleArn"):
		return "arn:aws:iam::" + DefaultAccount + ":role/" + name
	case field == "QueueUrl":
		return "https://sqs." + DefaultRegion + ".amazonaws.com/" + DefaultAccount + "/" + name
	case field == "FunctionName" && ends("arn"):
		return arn("lambda", "function:")
	}
	return name
}
