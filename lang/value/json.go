package value

import "strings"

// JSONOptions loosens the JSON grammar.
type JSONOptions struct {
	Comments     bool // JSONC: comments, and a comma before a closing bracket
	RepeatedKeys bool // the last of two equal keys wins, as in JavaScript, instead of being an error
	// Depth, if set, is how many levels of lists and objects are kept. Deeper ones
	// are only checked, and read as null until Expand is called on a node around them.
	Depth int
}

// ParseJSON decodes text that is exactly one JSON value. Strings in the result
// share text's memory. A failure is a *SyntaxError.
func ParseJSON(text string) (Value, error) { return JSONOptions{}.Parse(text) }

// Parse is ParseJSON with options.
func (o JSONOptions) Parse(text string) (Value, error) {
	p := jsonParser{text: text, options: o}
	return p.document(nil)
}

// ParseTree is Parse with the position of every value.
func (o JSONOptions) ParseTree(text string) (*Node, error) {
	p := jsonParser{text: text, options: o}
	root := &Node{}
	if _, err := p.document(root); err != nil {
		return nil, err
	}
	return root, nil
}

// Expand decodes in full a node of the tree that ParseTree gave for text.
func (o JSONOptions) Expand(text string, n *Node) error {
	o.Depth, n.Children = 0, nil
	p := jsonParser{text: text[:n.Span.End], pos: n.Span.Start, options: o}
	_, err := p.document(n)
	return err
}

// ParseJSONL decodes one JSON value from each line that is not blank.
func ParseJSONL(text string) (List, error) {
	list := List{}
	var p jsonParser
	for _, line := range JSONLines(text) {
		p.text, p.pos = text[:line.End], line.Start
		v, err := p.document(nil)
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	return list, nil
}

// JSONLines returns the lines that are not blank, without their endings.
func JSONLines(text string) (lines []Span) {
	start := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, Span{start, start + len(strings.TrimRight(line, "\r\n"))})
		}
		start += len(line)
	}
	return lines
}

// CheckJSON returns the error, if any, of the JSON value in a span of text. It decodes nothing, and lets a key be repeated.
func CheckJSON(text string, span Span) error {
	p := jsonParser{text: text[:span.End], pos: span.Start, options: JSONOptions{Depth: 1}}
	p.value(nil, 1)
	return p.end()
}

// JSONElements is CheckJSON for a text that opens with "[", and returns where its elements are.
func JSONElements(text string) (elements []Span, err error) {
	p := jsonParser{text: text, pos: strings.IndexByte(text, '[') + 1, options: JSONOptions{Depth: 1}}
	for p.more(len(elements), ']') {
		start := p.pos
		p.value(nil, 1)
		elements = append(elements, Span{start, p.pos})
	}
	return elements, p.end()
}
