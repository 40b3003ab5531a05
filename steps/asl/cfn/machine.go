// Package cfn finds the state machines in CloudFormation and SAM templates and
// in CDK's cdk.out folders, and resolves each to its definition, placed in the
// user's own files. It reads only through lang.Files and asks AWS nothing:
// what only a deployment knows gets a well-formed stand-in. Whether a
// definition is valid is the validator's job.
package cfn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

const (
	plainMachine = "AWS::StepFunctions::StateMachine"
	samMachine   = "AWS::Serverless::StateMachine"
)

// A Machine is a state machine resource. Machines from one call of Find share
// their templates, and must not be resolved at the same time.
type Machine struct {
	ID    string    // the logical id
	Name  string    // the id without CDK's hash, after its stack's name if another machine has it too
	Range hcl.Range // where the id is written

	stack    *stack
	resource *value.Node
}

// Nested reports whether the machine was reached through a nested stack.
func (m *Machine) Nested() bool { return m.stack.parent != nil }

// IsTemplate reports whether text looks like a template rather than a definition or a plan.
func IsTemplate(text string) bool {
	if !strings.Contains(text, "Resources") || !strings.Contains(text, "AWS::") {
		return false
	}
	root, err := parse(text, 1)
	if err != nil {
		// The syntax error is better reported as a template's than as a definition's.
		return strings.Contains(text, "::StateMachine") || strings.Contains(text, "AWSTemplateFormatVersion")
	}
	return root.Get("Resources") != nil && root.Get("StartAt") == nil
}

// Find returns the machines of a template or a cdk.out folder, nested stacks
// and stages included, in the order written. A path that cannot be read is
// reported at the given place.
func Find(files *lang.Files, path string, at hcl.Range) ([]*Machine, hcl.Diagnostics) {
	p := &project{files: files}
	var machines []*Machine
	for _, s := range p.open(files.Abs(path), at) {
		machines = s.machines(machines)
	}
	for _, qualify := range []func(*Machine) string{
		func(m *Machine) string { return dashed(m.stack.label) + "-" + m.Name },
		func(m *Machine) string { return m.Name + strings.TrimPrefix(m.ID, m.stack.short(m.ID)) },
	} {
		// Names become file names, so letter case does not tell them apart.
		count := map[string]int{}
		for _, m := range machines {
			count[strings.ToLower(m.Name)]++
		}
		for _, m := range machines {
			if count[strings.ToLower(m.Name)] > 1 {
				m.Name = qualify(m)
			}
		}
	}
	return machines, p.diags
}

func (s *stack) machines(found []*Machine) []*Machine {
	for _, resource := range children(s.template().Get("Resources")) {
		at := func() hcl.Range { return s.source.Range(resource.KeySpan) }
		switch kind := typeOf(resource); {
		case (kind == plainMachine || kind == samMachine) && !isLogicalID(resource.Key):
			s.project.report(at(), "the logical id %q may hold only letters and digits", resource.Key)
		case kind == plainMachine || kind == samMachine:
			found = append(found, &Machine{resource.Key, s.short(resource.Key), at(), s, s.whole(resource)})
		case isLoop(resource) && s.makesMachines(s.whole(resource)):
			name := dashed(strings.TrimPrefix(resource.Key, loopPrefix))
			found = append(found, &Machine{name, name, at(), s, resource})
		default:
			if child := s.nested(resource); child != nil {
				found = child.machines(found)
			}
		}
	}
	return found
}

const (
	loopPrefix = "Fn::ForEach::"
	loopAdvice = "cliplan does not expand that; use the processed template, from `aws cloudformation get-template --template-stage Processed`, or the definition's own file"
)

// isLoop reports whether a resource is a Fn::ForEach. One that makes machines counts as a
// machine that cannot be resolved, so nothing passes over it and the others stay usable.
func isLoop(resource *value.Node) bool { return strings.HasPrefix(resource.Key, loopPrefix) }

func (s *stack) makesMachines(n *value.Node) bool {
	if kind := typeOf(n); kind == plainMachine || kind == samMachine {
		return true
	} else if child := s.nested(n); child != nil {
		return len(child.machines(nil)) > 0
	}
	return slices.ContainsFunc(n.Children, s.makesMachines)
}

// isLogicalID is looser than CloudFormation, and only keeps an id usable as a file name.
func isLogicalID(id string) bool { return id != "" && !strings.ContainsAny(id, `/\:.`) }

// Select returns the machine with a logical id, which may be given without
// CDK's hash or after its stack: "Orders", "Shop/Orders". With no id there must
// be exactly one machine.
func Select(machines []*Machine, id string) (*Machine, error) {
	if len(machines) == 0 {
		return nil, errors.New("it holds no state machine")
	}
	chosen := machines
	if id != "" {
		chosen = seq.Filter(machines, func(m *Machine) bool { return m.ID == id || m.Name == id })
	}
	// A whole path comes first: "Shop/Orders" is also the end of "Prod/Shop/Orders".
	for _, matches := range []func(path, end string) bool{strings.EqualFold, strings.HasSuffix} {
		if len(chosen) == 0 {
			chosen = seq.Filter(machines, func(m *Machine) bool {
				return matches("/"+m.stack.label+"/"+m.ID, "/"+id) || matches("/"+m.stack.label+"/"+withoutHash(m.ID), "/"+id)
			})
		}
	}
	switch {
	case len(chosen) == 1:
		return chosen[0], nil
	case len(chosen) == 0 && slices.ContainsFunc(machines, func(m *Machine) bool { return isLoop(m.resource) }):
		return nil, fmt.Errorf("it holds no state machine %q, unless Fn::ForEach makes it; %s", id, loopAdvice)
	case len(chosen) == 0:
		return nil, fmt.Errorf("it holds no state machine %q%s", id, lang.Suggest(id, names(machines)))
	}
	return nil, fmt.Errorf("it holds several state machines; name one of %s", strings.Join(names(chosen), ", "))
}

func names(machines []*Machine) []string {
	return seq.Map(machines, func(m *Machine) string { return m.Name })
}

// withoutHash drops the eight hexadecimal digits that CDK puts after an id.
func withoutHash(id string) string {
	if cut := len(id) - 8; cut > 0 && strings.Trim(id[cut:], "0123456789ABCDEF") == "" {
		return id[:cut]
	}
	return id
}
