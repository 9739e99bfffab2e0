package toolfile

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/t/property"
)

func TestUsersBytesSurviveWritingAndRemoval(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{
			"my rules", "\n", "\r\n", "\r", " ", "caf\xe9", "é", "```\n", "~~~\n", "see " + start + " there", "\n~~~~\n" + end + "\n~~~~\n",
		}), 0, 6).Draw(t, "parts")
		data := rapid.SampledFrom([]text.Mark{"", "\ufeff", text.LittleEndian, text.BigEndian}).Draw(t, "mark").Encode(strings.Join(parts, ""))
		d, err := parse(data)
		if err != nil {
			t.Skip("a quoted marker is outside a fence")
		}
		first := d.with("one\n")
		if d, err = parse(first); err != nil || d.body != "one\n" || d.generated("") || !bytes.HasPrefix(first, data) {
			t.Fatalf("%q was read as %+v (%v)", first, d, err)
		}
		if got := Strip(d.with("two\n")); !bytes.Equal(got, data) {
			t.Fatalf("%q came back as %q", data, got)
		}
	})
}

func TestSeveralBlocksBecomeOne(t *testing.T) {
	block := start + "\nold\n" + end + "\n"
	d, err := parse([]byte("a\n" + block + "b\n" + block + "c"))
	if got, want := string(d.with("new\n")), "a\n"+start+"\nnew\n"+end+"\nb\nc"; err != nil || got != want {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestOnlyTypedLinesOutlastTheBlock(t *testing.T) {
	body := withSums(Verbatim("### Todos\n- [ ] Buy Acme soon\n- !!!\n"))
	for _, c := range [][3]string{ // what is replaced, by what, and what is then the user's
		{"soon\n", "soon\n- mine\n\n```\ncode\n```\n", "- mine\n\n```\ncode\n```\n"},
		{"### Todos\n", "### Todos\n### Todos\n", "### Todos\n"},
		{"soon", "never", edited + "\n- [ ] Buy Acme never\n"},
		{"- [ ] Buy Acme soon\n", "\n* [x] Buy\n  Acme soon  \n", ""},
		{"- [ ] Buy Acme soon\n", "", ""},
		{body, "<<<<<<< ours\n" + body + "=======\n" + withSums("- theirs\n") + ">>>>>>> theirs\n", ""},
		{body, body + "last\n", "last\n"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			d, err := parse(document{marked: true, newline: newline}.with(strings.Replace(body, c[0], c[1], 1)))
			if want := strings.ReplaceAll(c[2], "\n", newline); err != nil || string(d.without()) != want || d.generated("") != (want == "") {
				t.Errorf("%q for %q: got %q (%v)", c[1], c[0], d.without(), err)
			}
		}
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"a\n" + start + "\nb\n":                "line 2 has no end marker",
		end + "\n":                             "line 1 has no start marker",
		start + "\na\n" + start + "\n" + end:   "line 1 has no end marker",
		"PK\x03\x04\x00\x00\x00\x00\x01\x02ab": "not text",
	} {
		if _, err := parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestBlockIsBoundedAndStaysText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]string{"x", "word ", "缓", " @a", "\n" + end + "\n", "\n```\n", "\x1b[31m."}).Draw(t, "unit")
		said := func(i int) string {
			return fmt.Sprint(i, strings.Repeat(unit, rapid.IntRange(1, 200).Draw(t, "length")))
		}
		c := &memory.Context{Intent: "GOAL " + said(0), Focus: "FOCUS " + said(0), SessionSummary: said(0)}
		for i := range rapid.IntRange(0, 30).Draw(t, "items") {
			c.AddDecision("", said(i), "because")
			c.AddConstraint(said(i))
			c.AddTodo("", said(i))
			c.AddNote(memory.Note{Item: memory.Item{Text: said(i)}})
		}
		c.Todos = append(c.Todos, memory.Todo{Item: memory.Item{Text: "NOW"}, Status: memory.Doing})
		body := Render(c, "", 0.65).Text
		file := document{marked: true, newline: "\r\n"}.with(withSums(Verbatim(seeAlso + longestHidden + ".\n\n" + body)))
		if len(file) >= MaxBlock || strings.Contains(body, "@") || strings.Contains(body, "\x1b") || len(markers(string(file))) != 2 {
			t.Fatalf("%d bytes:\n%s", len(file), file)
		}
		for _, needed := range []string{"GOAL", "FOCUS", "NOW"} {
			if !strings.Contains(body, needed) {
				t.Fatalf("%s is not in\n%s", needed, body)
			}
		}
	})
}

func TestOnlySureGuessesThatNothingOverrulesAreWritten(t *testing.T) {
	c := &memory.Context{Focus: "typed focus"}
	for _, f := range []memory.Fact{
		{Item: memory.Item{ID: "best", Text: "Sell tea"}, Kind: memory.KindIntent, Confidence: 0.9},
		{Item: memory.Item{ID: "second", Text: "Sell coffee"}, Kind: memory.KindIntent, Confidence: 0.8},
		{Item: memory.Item{ID: "overruled", Text: "Cart"}, Kind: memory.KindFocus, Confidence: 0.9},
		{Item: memory.Item{ID: "edge", Text: "Tax"}, Kind: memory.KindTodo, Confidence: 0.65},
		{Item: memory.Item{ID: "unsure", Text: "Ship"}, Kind: memory.KindTodo, Confidence: 0.64},
	} {
		c.AddDetected(f)
	}
	block := Render(c, "", 0.65)
	if fmt.Sprint(block.Facts) != "map[best:true edge:true]" || !strings.Contains(block.Text, "- Sell tea (detected)\n") {
		t.Errorf("got %v in\n%s", block.Facts, block.Text)
	}
	if empty := Render(&memory.Context{}, "", 0.65); empty.Text != "" {
		t.Errorf("got %q for nothing", empty.Text)
	}
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte("a\r\n" + start + "\r\nb\r\n" + end + "\r\n```\nc"))
	f.Add([]byte("\xff\xfea\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := parse(data)
		if err != nil {
			return
		}
		written := d.with("body\n")
		if !bytes.HasPrefix(written, d.mark.Encode(d.before)) || !bytes.HasSuffix(written, d.mark.Encode(d.after)[len(d.mark):]) || !d.marked && !bytes.HasPrefix(written, data) {
			t.Fatalf("%q became %q", data, written)
		}
	})
}
