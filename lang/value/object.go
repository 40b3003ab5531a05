package value

import (
	"iter"
	"maps"
	"slices"
)

// indexAbove is the size past which a map beats a scan of the keys.
const indexAbove = 16

// An Object is a JSON object that keeps its keys in the order they were set.
// A nil *Object reads as empty. Set and Delete are for building one: once an
// object is shared, derive changed ones with With or Clone.
type Object struct {
	members []Member
	index   map[string]int
}

// A Member is one key of an object with its value.
type Member struct {
	Key   string
	Value Value
}

func (*Object) Kind() Kind { return ObjectKind }

// NewObject returns an empty object with room for n members.
func NewObject(n int) *Object {
	if n == 0 || n > 2 {
		return &Object{members: make([]Member, 0, n)}
	}
	small := &struct { // one allocation, for the commonest sizes
		Object
		room [2]Member
	}{}
	small.members = small.room[:0]
	return &small.Object
}

// ObjectOf returns an object that takes over members, whose keys must differ.
func ObjectOf(members ...Member) *Object {
	o := &Object{members: members}
	o.reindex()
	return o
}

// M is a short way to write a Member.
func M(key string, v Value) Member { return Member{key, v} }

func (o *Object) reindex() {
	o.index = nil
	if len(o.members) > indexAbove {
		o.index = make(map[string]int, cap(o.members))
		for i, m := range o.members {
			o.index[m.Key] = i
		}
	}
}

// Len returns the number of members.
func (o *Object) Len() int { return len(o.Members()) }

// Members returns the members in order. The caller must not change them.
func (o *Object) Members() []Member {
	if o == nil {
		return nil
	}
	return o.members
}

// All yields the keys and values in order.
func (o *Object) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range o.Members() {
			if !yield(m.Key, m.Value) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (o *Object) Keys() []string {
	keys := make([]string, o.Len())
	for i, m := range o.Members() {
		keys[i] = m.Key
	}
	return keys
}

// Index returns the position of key, or -1.
func (o *Object) Index(key string) int {
	if o == nil {
		return -1
	}
	if o.index != nil {
		if i, ok := o.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range o.members {
		if o.members[i].Key == key {
			return i
		}
	}
	return -1
}

// Get returns the value of key, or nil when there is none.
func (o *Object) Get(key string) Value {
	if i := o.Index(key); i >= 0 {
		return o.members[i].Value
	}
	return nil
}

// Set gives key a value. A key that is already there keeps its place.
func (o *Object) Set(key string, v Value) {
	if i := o.Index(key); i >= 0 {
		o.members[i].Value = v
		return
	}
	o.members = append(o.members, Member{key, v})
	if o.index != nil {
		o.index[key] = len(o.members) - 1
	} else if len(o.members) > indexAbove {
		o.reindex()
	}
}

// Delete removes key if it is there.
func (o *Object) Delete(key string) {
	if i := o.Index(key); i >= 0 {
		o.members = slices.Delete(o.members, i, i+1)
		o.reindex()
	}
}

// Clone returns a shallow copy that the caller may change.
func (o *Object) Clone() *Object {
	c := NewObject(o.Len() + 1)
	if o != nil {
		c.members = append(c.members, o.members...)
		c.index = maps.Clone(o.index)
	}
	return c
}

// With returns a copy of o in which key has the value v.
func (o *Object) With(key string, v Value) *Object {
	c := o.Clone()
	c.Set(key, v)
	return c
}

// Merged returns a copy of o with the members of each of the others set over it, in turn.
func (o *Object) Merged(others ...*Object) *Object {
	c := o.Clone()
	for _, other := range others {
		for _, m := range other.Members() {
			c.Set(m.Key, m.Value)
		}
	}
	return c
}
