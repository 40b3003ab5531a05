package clicontract

import (
	"regexp"
	"slices"
	"strings"

	"cliplan/lang/value"
)

// A command is one node of the tree that `commands --json` prints.
type command struct {
	Path     []string
	Lifetime string
	MCP      *bool
	Effects  struct{ Remote string }
	Commands []command

	Examples  []string
	Arguments []struct{ Required bool }
	Options   []struct {
		Flags     string
		Mandatory bool
	}
}

func (c command) String() string { return strings.Join(c.Path, " ") }

// remote returns the leaves below c that read or write the service, and then end.
func (c command) remote() (leaves []command) {
	for _, inner := range c.Commands {
		leaves = append(leaves, inner.remote()...)
	}
	if len(c.Commands) == 0 && c.Lifetime != "persistent" && (c.Effects.Remote == "read" || c.Effects.Remote == "write") {
		leaves = append(leaves, c)
	}
	return leaves
}

func (c command) offeredOverMCP() bool {
	return (c.MCP == nil || *c.MCP) && c.Lifetime != "interactive"
}

// words returns the command with arguments that get it as far as its permission
// check: those of one of its examples, or else a filler for each that it demands.
func (c command) words() []string {
	word := regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	for _, example := range c.Examples {
		words := word.FindAllString(example, -1)
		for len(words) >= len(c.Path) && !slices.Equal(words[:len(c.Path)], c.Path) {
			words = words[1:]
		}
		if len(words) < len(c.Path) || slices.Contains(words, "--dry-run") {
			continue
		}
		for i, w := range words {
			if len(w) > 1 && w[0] == w[len(w)-1] && strings.Contains(`"'`, w[:1]) {
				words[i] = w[1 : len(w)-1]
			}
		}
		return slices.DeleteFunc(words, func(w string) bool {
			flag, _, _ := strings.Cut(w, "=")
			return flag == "--json" || flag == "--jsonl"
		})
	}
	words := slices.Clone(c.Path)
	for _, argument := range c.Arguments {
		if argument.Required {
			words = append(words, filler)
		}
	}
	for _, option := range c.Options {
		if option.Mandatory {
			words = append(words, regexp.MustCompile(`--[\w-]+`).FindString(option.Flags), filler)
		}
	}
	return words
}

const filler = "x"

// fill returns arguments that pass a JSON Schema's checks of its required properties.
func fill(schema value.Value) *value.Object {
	arguments := value.NewObject(0)
	for _, name := range value.AsList(value.At(schema, "required")) {
		if name, ok := name.(value.String); ok {
			arguments.Set(string(name), fillProperty(value.At(schema, "properties", string(name))))
		}
	}
	return arguments
}

func fillProperty(property value.Value) value.Value {
	if choices, _ := value.At(property, "enum").(value.List); len(choices) > 0 {
		return choices[0]
	}
	switch value.StringAt(property, "type") {
	case "number", "integer":
		if least, ok := value.At(property, "minimum").(value.Number); ok {
			return least
		}
		return value.Int(1)
	case "boolean":
		return value.Bool(false)
	case "array":
		return value.List{}
	case "object":
		return fill(property)
	}
	for _, text := range []string{filler, "1", filler + "1"} {
		if fits, _ := regexp.MatchString(value.StringAt(property, "pattern"), text); fits {
			return value.String(text)
		}
	}
	return value.String(filler)
}
