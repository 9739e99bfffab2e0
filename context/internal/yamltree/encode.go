package yamltree

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Rest is the field of a struct that holds the keys that no other field takes.
type Rest []Node

// timeLayout has a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000Z"

// Storable returns t as it reads back: in UTC, to the millisecond, and in a year of four digits.
func Storable(t time.Time) time.Time {
	if t = t.UTC(); t.Year() < 1 || t.Year() > 9999 {
		return time.Unix(0, 0).UTC()
	}
	return t.Truncate(time.Millisecond)
}

// Time returns a node that holds the Storable form of t under key.
func Time(key string, t time.Time) Node {
	t = Storable(t)
	// RFC 3339 is the only layout that the time package formats quickly.
	ms := t.Nanosecond() / 1e6
	b := t.AppendFormat(make([]byte, 0, len(timeLayout)), time.RFC3339)
	b = append(b[:len(b)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
	return Node{Kind: Literal, Key: key, Text: string(b)}
}

// layout says where a struct keeps each key. A key is named by the field's yaml
// tag, or else its json tag. With the option ",last" it is written after the
// others.
type layout struct {
	fields []field
	rest   []int
}

type field struct {
	key   string
	index []int
}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := new(layout)
	var last []field
	for _, f := range reflect.VisibleFields(t) {
		tag, ok := f.Tag.Lookup("yaml")
		if !ok {
			tag = f.Tag.Get("json")
		}
		switch key, option, _ := strings.Cut(tag, ","); {
		case f.Type == reflect.TypeFor[Rest]():
			l.rest = f.Index
		case key == "" || key == "-":
		case option == "last":
			last = append(last, field{key, f.Index})
		default:
			l.fields = append(l.fields, field{key, f.Index})
		}
	}
	l.fields = append(l.fields, last...)
	layouts.Store(t, l)
	return l
}

// Encode returns a struct as a tree, leaving out the fields that are empty.
func Encode[T any](value *T) Node { return encode(reflect.ValueOf(value).Elem()) }

func encode(v reflect.Value) Node {
	switch v.Kind() {
	case reflect.String:
		return Node{Kind: String, Text: v.String()}
	case reflect.Bool:
		return Node{Kind: Literal, Text: strconv.FormatBool(v.Bool())}
	case reflect.Int, reflect.Int64:
		return Node{Kind: Literal, Text: strconv.FormatInt(v.Int(), 10)}
	case reflect.Float64:
		return Node{Kind: Literal, Text: strconv.FormatFloat(v.Float(), 'f', -1, 64)}
	case reflect.Slice:
		n := Node{Kind: List, Kids: make([]Node, v.Len())}
		for i := range n.Kids {
			n.Kids[i] = encode(v.Index(i))
		}
		return n
	case reflect.Map:
		n, entries := Node{Kind: Map}, v.Interface().(map[string]string)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			n.Kids = append(n.Kids, Text(key, entries[key]))
		}
		return n
	}
	switch value := v.Addr().Interface().(type) {
	case *time.Time:
		return Time("", *value)
	case *Node:
		return *value
	}
	return encodeStruct(v)
}

func encodeStruct(v reflect.Value) Node {
	l := layoutOf(v.Type())
	kids := make([]Node, 0, 16)
	for _, f := range l.fields {
		value := v.FieldByIndex(f.index)
		if kind := value.Kind(); value.IsZero() || (kind == reflect.Slice || kind == reflect.Map) && value.Len() == 0 {
			continue
		}
		kid := encode(value)
		kid.Key = f.key
		kids = append(kids, kid)
	}
	if l.rest != nil {
		kids = append(kids, *v.FieldByIndex(l.rest).Addr().Interface().(*Rest)...)
	}
	return Node{Kind: Map, Kids: append([]Node(nil), kids...)}
}
