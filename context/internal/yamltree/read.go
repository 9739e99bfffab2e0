package yamltree

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

const (
	maxDepth = 32
	maxKey   = 128 // bytes; YAML cannot write a very long key in the ordinary way
)

// Read parses a document that is a map, or empty. Its faults are of type Error.
func Read(data []byte) (Node, error) {
	if root, ok := readSubset(string(data)); ok {
		return root, nil
	}
	return readAny(text.Decode(data))
}

func readAny(doc string) (Node, error) {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(doc))
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return Node{Kind: Map}, nil
	} else if err != nil {
		return Node{}, libraryFault(err)
	}
	switch err := decoder.Decode(&second); {
	case err == nil && second.Content[0].ShortTag() != "!!null":
		return Node{}, faultAt(second.Line, "a second document starts here")
	case err != nil && !errors.Is(err, io.EOF):
		return Node{}, libraryFault(err)
	}
	budget := 8*len(doc) + 1024
	root, err := convert(first.Content[0], 0, &budget)
	switch {
	case err != nil:
		return Node{}, err
	case root.Kind == Null:
		root.Kind = Map
	case root.Kind != Map:
		return Node{}, faultAt(int(root.Line), "expected 'key: value' lines")
	}
	return root, nil
}

// libraryFault lifts the line out of the library's message, its only carrier.
// The library leaves out the line when that is the first.
func libraryFault(err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	where, rest, _ := strings.Cut(problem, ": ")
	if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
		return faultAt(line, "%s", rest)
	}
	return faultAt(1, "%s", problem)
}

// convert expands aliases as it goes, which the budget keeps in proportion.
func convert(y *yaml.Node, depth int, budget *int) (Node, error) {
	if *budget -= 1 + len(y.Value); *budget < 0 || depth > maxDepth {
		return Node{}, faultAt(y.Line, "nested or repeated too deeply")
	}
	n := Node{Line: int32(y.Line)}
	switch y.Kind {
	case yaml.AliasNode:
		return convert(y.Alias, depth+1, budget)
	case yaml.SequenceNode:
		n.Kind = List
		for _, element := range y.Content {
			kid, err := convert(element, depth+1, budget)
			if err != nil {
				return n, err
			}
			n.Kids = append(n.Kids, kid)
		}
	case yaml.MappingNode:
		return convertMap(y, depth, budget)
	default:
		switch tag := y.ShortTag(); {
		case tag == "!!null":
		case y.Style == 0 && tag != "!!str" && tag != "!!merge":
			n.Kind, n.Text = Literal, y.Value
		default:
			n.Kind, n.Text = String, y.Value
		}
	}
	return n, nil
}

func convertMap(y *yaml.Node, depth int, budget *int) (Node, error) {
	n := Node{Kind: Map, Line: int32(y.Line)}
	seen := map[string]bool{}
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		switch {
		case key.Kind != yaml.ScalarNode || len(key.Value) > maxKey:
			return n, faultAt(key.Line, "a key must be a short word")
		case seen[key.Value]:
			return n, faultAt(key.Line, "'%s' is given twice", text.Line(key.Value))
		}
		seen[key.Value] = true
		*budget -= len(key.Value)
		kid, err := convert(y.Content[i+1], depth+1, budget)
		if err != nil {
			return n, err
		}
		kid.Key = key.Value
		n.Kids = append(n.Kids, kid)
	}
	return n, nil
}
