package ranking

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/text/unicode/norm"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
)

// A query is one row of the plan's queries.
type query struct {
	id, split string
	row       *value.Object
	labels    grades
}

// A hit is one result of a search.
type hit struct {
	id          string
	explanation *value.Object
}

// idOf lets a number name a document, since a CSV file or a map's key spells it as text.
// It composes accents, which macOS keeps apart in the names of files.
func idOf(v value.Value) string {
	switch v := v.(type) {
	case value.String:
		return norm.NFC.String(strings.TrimSpace(string(v)))
	case value.Number:
		return v.String()
	}
	return ""
}

// cell finds a column however a spreadsheet's header capitalises it.
func cell(row *value.Object, column string) value.Value {
	if v := row.Get(column); v != nil {
		return v
	}
	for key, v := range row.All() {
		if strings.EqualFold(key, column) {
			return v
		}
	}
	return nil
}

// readQueries returns the queries to run, and the splits of all.
func readQueries(b *eval.Block) (queries []query, splits []string, diags hcl.Diagnostics) {
	rows, ok := b.Value("queries").(value.List)
	if !ok {
		return nil, nil, b.Errorf("queries", "type", "queries must be a list of objects")
	}
	byID := make(map[string]grades, len(rows))
	for i, row := range rows {
		q, err := readQuery(row, b.Has("labels"))
		if err == nil && byID[q.id] != nil {
			err = fmt.Errorf("repeats the id %q", q.id)
		}
		if twin := slices.IndexFunc(splits, func(s string) bool { return s != q.split && strings.EqualFold(s, q.split) }); twin >= 0 {
			err = fmt.Errorf("has the split %q, and another has %q; spell them alike", q.split, splits[twin])
		}
		if err != nil {
			return nil, nil, hcl.Diagnostics{lang.Errorf(b.Range("queries", value.Index(i)), "type", "query %d %v", i+1, err)}
		}
		byID[q.id], queries = q.labels, append(queries, q)
		if q.split != "" && !slices.Contains(splits, q.split) {
			splits = append(splits, q.split)
		}
	}
	if diags := readLabels(b, byID); diags != nil {
		return nil, nil, diags
	}
	if only := b.String("split"); only != "" {
		if !slices.Contains(splits, only) {
			return nil, nil, b.Errorf("split", "unknown-name", "no query has the split %q%s", only, lang.Suggest(only, splits))
		}
		queries = slices.DeleteFunc(queries, func(q query) bool { return q.split != only })
	}
	if !slices.ContainsFunc(queries, func(q query) bool { return q.labels.relevant() > 0 }) {
		return nil, nil, b.Errorf("queries", "nothing-checked", "no query has a relevant document, so there is nothing to score")
	}
	if b.Expects("false_hits") && !b.Has("split") && !slices.ContainsFunc(queries, func(q query) bool { return q.labels.relevant() == 0 }) {
		return nil, nil, b.Expect().Errorf("false_hits", "nothing-checked", "false_hits counts the hits of queries that nothing answers, and there is none; add one with labels = {}")
	}
	return queries, splits, nil
}

// readLabels adds the rows of the setting labels to the grades of each query.
func readLabels(b *eval.Block, byID map[string]grades) hcl.Diagnostics {
	for i, v := range value.AsList(b.Value("labels")) {
		row, _ := v.(*value.Object)
		err := errors.New("needs the columns query, id and grade")
		if of, id := idOf(cell(row, "query")), idOf(cell(row, "id")); of != "" && byID[of] == nil {
			err = fmt.Errorf("is for the query %q, which is not in queries", of)
		} else if of != "" && id != "" && cell(row, "grade") != nil {
			err = byID[of].add(id, cell(row, "grade"))
		}
		if err != nil {
			return hcl.Diagnostics{lang.Errorf(b.Range("labels", value.Index(i)), "type", "label %d %v", i+1, err)}
		}
	}
	return nil
}

func readQuery(v value.Value, labelsApart bool) (query, error) {
	row, _ := v.(*value.Object)
	q := query{id: idOf(cell(row, "id")), split: idOf(cell(row, "split")), row: row, labels: grades{}}
	if q.id == "" {
		q.id = idOf(cell(row, "text"))
	}
	if q.id == "" {
		return q, errors.New("must be an object with an id or a text")
	}
	var errs []error
	switch labels := cell(row, "labels").(type) {
	case *value.Object:
		for id, grade := range labels.All() {
			errs = append(errs, q.labels.add(idOf(value.String(id)), grade))
		}
	case value.List:
		for _, id := range labels {
			errs = append(errs, q.labels.add(idOf(id), value.Int(2)))
		}
	case nil:
		if !labelsApart { // a misspelt key must not take a query out of the scores
			return q, errors.New("has no labels; for a query that nothing answers, give {}")
		}
	default:
		return q, fmt.Errorf(`has labels that are a %s, not an object; for a column of JSON, use data(PATH, { json = ["labels"] })`, labels.Kind())
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return q, errs[i]
	}
	return q, nil
}

func (g grades) add(id string, v value.Value) error {
	const highest = 10
	grade, err := strconv.ParseFloat(idOf(v), 64)
	if earlier, labelled := g[id]; id == "" {
		return errors.New("has a label with no document id")
	} else if err != nil || grade < 0 || grade > highest || grade != float64(int(grade)) {
		return fmt.Errorf("gives %q the grade %s; a grade is a whole number from 0 to %d", id, value.Preview(v, 40), highest)
	} else if labelled && earlier != int(grade) {
		return fmt.Errorf("gives %q the grade %v, but it already has %d", id, grade, earlier)
	}
	g[id] = int(grade)
	return nil
}

// readHits evaluates a setting that lists results, or takes fallback if it is not written.
func readHits(b *eval.Block, setting string, fallback value.Value) ([]hit, error) {
	v := fallback
	if b.Has(setting) {
		var err error
		if v, err = b.Eval(setting); err != nil {
			return nil, errors.New(err.(hcl.Diagnostics)[0].Summary)
		}
	}
	list, ok := v.(value.List)
	if !ok {
		return nil, fmt.Errorf("the %s are not a list; say where they are, as in %s = json.results", setting, setting)
	}
	hits, field := make([]hit, len(list)), b.String("id_field")
	for i, v := range list {
		if fields, ok := v.(*value.Object); ok {
			v, hits[i].explanation = fields.Get(field), fields.Clone()
			hits[i].explanation.Delete(field)
		}
		if hits[i].id = idOf(v); hits[i].id == "" {
			return nil, fmt.Errorf("hit %d is neither an id nor an object with the field %q; id_field names another", i+1, field)
		}
	}
	return hits, nil
}

// digest identifies the queries and their labels, for the record of a run.
func digest(queries []query) value.Value {
	sum := sha256.New()
	for _, q := range queries {
		fmt.Fprintln(sum, value.JSON(q.row), q.labels)
	}
	return value.String(fmt.Sprintf("%x", sum.Sum(nil)))
}
