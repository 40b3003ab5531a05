package proc

import "time"

// A Member is a running process of a program.
type Member struct {
	Pid      int
	Name     string        // only on Linux
	Resident int64         // bytes
	Worked   time.Duration // processor time, with that of its ended children; only on Linux

	parent, session int
}

// Members lists the program and its descendants, such as the server behind a launcher.
func (p *Process) Members() (family []Member, err error) {
	all, err := processes()
	children := map[int][]Member{}
	for _, m := range all {
		if m.Pid == p.Pid() || m.session == p.Pid() { // an orphan keeps its session
			family = append(family, m)
		} else {
			children[m.parent] = append(children[m.parent], m)
		}
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i].Pid]...)
		delete(children, family[i].Pid)
	}
	return family, err
}
