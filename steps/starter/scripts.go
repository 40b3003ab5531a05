package starter

import (
	"context"
	"os"
	"path/filepath"

	"cliplan/lang/limit"
	"cliplan/steps/workflow"
)

// scripts adds the Workflow scripts in their usual folder.
func (s *Survey) scripts(ctx context.Context) {
	dir := s.Files.Abs(filepath.Join(".claude", "workflows"))
	entries, _ := os.ReadDir(dir) // most projects have no such folder
	for _, entry := range entries {
		source, err := s.Files.Read(filepath.Join(dir, entry.Name()), limit.PlanFile)
		if err != nil || !workflow.IsScript(source) || !s.wants("the Workflow script "+source.Name) {
			continue
		}
		diags := workflow.First(ctx, s.Files, s.file, source.Path)
		if !diags.HasErrors() {
			s.say("added the Workflow script %s", source.Name)
			for _, warning := range diags {
				s.say("  %s", warning.Summary)
			}
		}
		s.keep(diags)
	}
}
