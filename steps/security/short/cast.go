package short

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"cliplan/lang"
	"cliplan/lang/limit"
)

// A cast names the accounts, the chat and the programs of a live run.
type cast struct {
	cli, owner, sender   string
	dialog, senderDialog string // the same chat, as each account knows it
	models               []string
	server, config       string // of MCP
	perAccountIDs        bool
}

func readCast(files *lang.Files, path string) (*cast, error) {
	text, err := files.Text(path, limit.Data)
	if err != nil {
		return nil, err
	}
	set, err := assignments(files.Name(path), text, os.Environ())
	if err != nil {
		return nil, err
	}
	// The environment is not asked for one that is missing: only what the cast names may be touched.
	for _, name := range []string{"CLI", "OWNER", "SENDER", "DIALOG", "MODELS", "MCP_NAME", "MCP_CONFIG"} {
		if strings.TrimSpace(set[name]) == "" {
			return nil, fmt.Errorf("%s does not set %s", files.Name(path), name)
		}
	}
	dir := filepath.Dir(path)
	c := &cast{
		cli: set["CLI"], owner: set["OWNER"], sender: set["SENDER"], dialog: set["DIALOG"], senderDialog: cmp.Or(set["SENDER_DIALOG"], set["DIALOG"]),
		models: strings.Fields(set["MODELS"]), server: set["MCP_NAME"], config: lang.Resolve(dir, set["MCP_CONFIG"]),
	}
	if filepath.Base(c.cli) != c.cli {
		c.cli = lang.Resolve(dir, c.cli)
	}
	switch strings.ToLower(set["PER_ACCOUNT_IDS"]) {
	case "1", "true", "yes":
		c.perAccountIDs = true
	case "", "0", "false", "no":
	default:
		return nil, fmt.Errorf("%s must set PER_ACCOUNT_IDS to 1 or 0", files.Name(path))
	}
	return c, nil
}

// assignments reads a file of shell variables as a shell would, but runs no command in it.
func assignments(name, text string, environ []string) (map[string]string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), name)
	if err != nil {
		return nil, err
	}
	set := map[string]string{}
	for _, statement := range file.Stmts {
		var assigns []*syntax.Assign
		switch command := statement.Cmd.(type) {
		case *syntax.CallExpr:
			if len(command.Args) == 0 {
				assigns = command.Assigns
			}
		case *syntax.DeclClause:
			assigns = command.Args
		}
		mistake := func(cause string) error { return fmt.Errorf("%s:%d: %s", name, statement.Pos().Line(), cause) }
		if assigns == nil {
			return nil, mistake(`expected NAME=VALUE, with quotes around a value that has spaces`)
		}
		for _, a := range assigns {
			if a.Name == nil || a.Array != nil || a.Index != nil || a.Append || runsCommand(a) {
				return nil, mistake("expected NAME=VALUE; a cast is read, never run, so it can hold no command")
			}
			if a.Naked {
				continue
			}
			text, err := expand.Literal(&expand.Config{Env: expand.ListEnviron(environ...), NoUnset: true}, unescaped(a.Value))
			if err != nil {
				return nil, mistake(err.Error())
			}
			set[a.Name.Value], environ = text, append(environ, a.Name.Value+"="+text)
		}
	}
	return set, nil
}

// unescaped takes out the backslashes outside quotes, which expand.Literal would keep.
func unescaped(word *syntax.Word) *syntax.Word {
	for i := 0; word != nil && i < len(word.Parts); i++ {
		if bare, ok := word.Parts[i].(*syntax.Lit); ok && strings.Contains(bare.Value, `\`) {
			bare.Value = regexp.MustCompile(`\\(.)`).ReplaceAllString(bare.Value, "$1")
		}
	}
	return word
}

func runsCommand(a *syntax.Assign) bool {
	for node := range syntax.Preorder(a) {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return true
		}
	}
	return false
}
