package excerpt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

const (
	gap = "…"
	// A longer sentence is parted into clauses.
	longSentence = 220
	// A shorter one, such as "No.", stays with the next.
	shortSentence = 16
	// A shorter lead, such as "Quick checks:", says nothing without what follows.
	shortLead = 50
)

// unit is a sentence or a clause: the least that is quoted.
type unit struct {
	text   string
	line   int
	indent string // opens its line: the depth and mark of a list's item
	needs  int    // the unit without which it would mislead, or -1
	rank   int    // of a heading: how many signs open it
	code   bool
	lead   bool // it opens what follows: a heading, or a sentence that ends in a colon
	deed   bool // it opens with what was done

	partial bool // it is quoted only for a unit that needs it
	resumes bool // it is the first of an excerpt that left out the text's start
}

// opens reports whether u leads the line right below it, of which next is the first unit.
// Headings go by their ranks, and after a gap another lead may be a sibling.
func (u unit) opens(next unit, line string) bool {
	if u.rank > 0 && next.rank > 0 || strings.HasSuffix(u.text, gap) && strings.HasSuffix(line, ":") {
		return false
	}
	return u.lead || u.rank > 0
}

// chain makes units stand or fall together.
func chain(units []unit) []unit {
	for i := range units {
		units[i].needs, units[i].partial = i-1, i < len(units)-1
	}
	return units
}

// joinOptions makes the choices that a reply offers stand or fall together, since one
// alone reads as a decision.
func joinOptions(units []unit) {
	var options []int
	for i, u := range units {
		if len(u.text) > len("option ") && strings.EqualFold(u.text[:len("option ")], "option ") && option(u.text) != "" &&
			!slices.ContainsFunc(options, func(o int) bool { return option(units[o].text) == option(u.text) }) {
			options = append(options, i)
		}
	}
	joinChoices(units, options)
	// They may also be a numbered list, whose lead says what it is.
	for i, lead := range units {
		if !lead.lead || !hasCue(padded(lead.text), choiceCues) {
			continue
		}
		options = nil
		for j := i + 1; j < len(units) && (units[j].indent != "" || units[j].code); j++ {
			if u := units[j]; u.needs == i && option(u.text) != "" {
				options = append(options, j)
			}
		}
		joinChoices(units, options)
	}
}

func joinChoices(units []unit, options []int) {
	if len(options) < 2 {
		return
	}
	last := options[len(options)-1]
	for i, under := options[0], true; i < len(units); i++ {
		// What follows the last option's own list may be about all of them.
		under = under && (i <= last || units[i].indent != "")
		if needs := units[i].needs; !slices.Contains(options, i) && (slices.Contains(options, needs) || under && needs < options[0]) {
			units[i].needs = last
		}
	}
	for n, i := range options[1:] {
		units[i].needs, units[options[n]].partial = options[n], true
	}
}

// frame makes a reply that opens by saying that it has written a document be quoted
// only with that sentence. Without it, the document's plans read as work done.
func frame(units []unit) {
	for i, u := range units[:min(len(units), 3)] {
		if words := padded(u.text); !u.code && hasCue(words, writingCues) && hasCue(words, documentCues) {
			for j := i + 1; j < len(units); j++ {
				if units[j].needs < 0 {
					units[j].needs = i
				}
			}
			return
		}
	}
}

// estimates marks what a reply lists under a bare "Removed:" or "Added:", where that
// may be what a change would do. No sentence of it says so, and it would read as done.
// A table is doubted if the turn changed nothing or the reply supposes; the rest, if both.
func estimates(units []unit, idle bool) []bool {
	supposes := slices.ContainsFunc(units, func(u unit) bool {
		return !u.code && strings.Contains(u.text, "ould") && hasCue(padded(u.text), "would") && !hasCue(padded(u.text), offerCues)
	})
	under, doubted := make([]bool, len(units)), make([]bool, len(units))
	for i, u := range units {
		word, _, labelled := strings.Cut(u.text, ":")
		below := u.needs >= 0 && u.needs < i && under[u.needs]
		under[i] = below || u.deed && labelled && !strings.Contains(word, " ")
		// A table's head may have a single cell.
		row := u.indent != "" && slices.ContainsFunc(units[i:min(i+2, len(units))], func(r unit) bool { return strings.Contains(r.text, " | ") })
		doubted[i] = under[i] && (idle && supposes || row && (idle || supposes)) || below && doubted[u.needs]
	}
	return doubted
}

var patterns = sync.OnceValue(func() (p struct{ item, link, bold, name, empty, rule, option, pick, number, key *regexp.Regexp }) {
	p.item = regexp.MustCompile(`^(?:[-*+•] +|(\d{1,2}[.)] +))`)
	p.link = regexp.MustCompile(`\[([^\[\]]+)\]\((?:https?://|/)[^() ]*\)`)
	p.bold = regexp.MustCompile(`(^|[\s(])\*\*([^*\s](?:[^*]*[^*\s])?)\*\*`)
	p.name = regexp.MustCompile(`(^|[\s(])(@\pL[\w/.-]*\w|@/[\w/.*-]*[\w*])`)
	p.empty = regexp.MustCompile(`(?i)^(?:here.s |here is |here are |a |the |key |final |main |my |of |what(?:.s)? |was |i |we(?:.ve)? |` +
		`summary ?|changes? ?|changed ?|made ?|done ?|did ?|points ?|files ?|modified ?|implemented ?|short answer|results? ?)+:$`)
	p.rule = regexp.MustCompile(`^(?:[-=*_|:+\s]*|::[a-z-]+\{.*\})$`) // or what Codex tells its app to draw
	p.pick = regexp.MustCompile(`(?i)^(?:(?:ok|okay|yes|please|let.s|do|go with|use|take),? )*(?:option (\w)\b|#?(\d)(?:[.),] |[.)]?$| is | and | please))`)
	p.number = regexp.MustCompile(`^(\d{1,2}|[a-z])[.)] `)
	p.option = regexp.MustCompile(`(?i)^(?:option (\w)\b|(\d)(?:[.),] |[.)]?$))`)
	p.key = regexp.MustCompile(`^(?:\S+:|(?:- )?[a-z_]+: \S+)$`)
	return p
})

// split parts a text into units, without Markdown's decoration but for headings. What join gives
// splits into the same units again.
func split(s string) []unit {
	type level struct{ depth, unit int }
	var (
		units  []unit
		open   []level // what the present line may stand under
		titles []level // the headings above it, by rank
		fenced bool
	)
	s, resumes := strings.CutPrefix(s, gap+"\n")
	for n, raw := range strings.Split(s, "\n") {
		line := strings.Join(strings.Fields(raw), " ")
		if strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 {
			fenced = !fenced
			continue
		}
		if patterns().rule.MatchString(line) {
			continue
		}
		// What an earlier excerpt left out after a line changes nothing about that line.
		line, cut := strings.CutSuffix(line, " "+gap)
		u := unit{line: n, needs: -1}
		if words := strings.TrimLeft(line, "#"); !fenced && strings.HasPrefix(words, " ") {
			u.rank = len(line) - len(words)
		}
		depth, margin := 0, len(raw)-len(strings.TrimLeft(raw, " \t"))
		line, u.indent, u.code = undecorate(line, fenced)
		// An indented paragraph goes on from the item above it.
		if u.indent == "" && !u.code && margin > 1 && len(open) > 0 && open[len(open)-1].depth > 0 {
			u.indent = "- "
		}
		if u.indent != "" {
			depth = 1 + margin/2
			u.indent = strings.Repeat("  ", depth-1) + u.indent
		} else if u.code {
			depth = 100
		}
		// A paragraph stands only under a heading right above it.
		under := depth == 0 && len(open) > 0 && open[len(open)-1].unit == len(units)-1 && units[len(units)-1].opens(u, line)
		for len(open) > 0 && open[len(open)-1].depth >= depth && !under {
			open = open[:len(open)-1]
		}
		if len(open) > 0 && (u.indent != "" || !patterns().empty.MatchString(units[open[len(open)-1].unit].text)) {
			u.needs = open[len(open)-1].unit
		}
		// Paragraphs may come between numbered items, which still have the lead of the first.
		if before := itemBefore(units, line, u.indent); before >= 0 && depth <= 1 && (depth == 0 || u.needs < 0 || u.needs > before) {
			u.needs = units[before].needs
			for i := before + 1; i < len(units); i++ {
				if units[i].needs < 0 {
					units[i].needs = before
				}
			}
		} else if depth == 0 && u.needs < 0 && patterns().number.MatchString(line) {
			u.needs = lastProse(units)
		}
		if u.rank > 0 {
			titles = slices.DeleteFunc(titles, func(t level) bool { return t.depth >= u.rank })
			if u.needs < 0 && len(titles) > 0 {
				u.needs = titles[len(titles)-1].unit
			}
		}
		first := len(units)
		if units = appendSentences(units, u, line); len(units) == first {
			continue
		}
		last := len(units) - 1
		if u.rank > 0 {
			titles = append(titles, level{u.rank, first})
		}
		if depth == 0 && u.needs < 0 && opensWith(padded(line[:min(len(line), 40)]), pointers) {
			units[first].needs = lastProse(units[:first])
		}
		// A sentence may go on below a line of code.
		if depth == 0 && first > 0 && units[first-1].code && 'a' <= line[0] && line[0] <= 'z' {
			units[first].needs = first - 1
		}
		if cut {
			units[last].text += " " + gap
		}
		switch {
		case u.code:
		case strings.HasSuffix(line, ":"):
			units[last].lead, open = true, append(open, level{depth, last})
			units[last].partial = len(units[last].text) < shortLead
		case depth > 0:
			open = append(open, level{depth, first})
		default: // any sentence leads a list right below it
			open = []level{{depth, last}}
		}
	}
	if len(units) > 0 {
		units[0].resumes, units[len(units)-1].partial = resumes, false
	}
	return joinPrograms(units)
}

// itemBefore returns the item that a numbered line follows in its list, or -1.
func itemBefore(units []unit, line, indent string) int {
	m := patterns().number.FindStringSubmatch(line)
	if m == nil || m[1] == "1" || m[1] == "a" {
		return -1
	}
	for i, u := range slices.Backward(units) {
		if u.indent != indent || i > 0 && units[i-1].line == u.line {
			continue
		}
		if other := patterns().number.FindStringSubmatch(u.text); other != nil && (other[1][0] >= 'a') == (m[1][0] >= 'a') {
			if cmp.Or(len(other[1])-len(m[1]), strings.Compare(other[1], m[1])) < 0 {
				return i
			}
			break
		}
	}
	return -1
}

// lastProse returns the last unit that is neither code nor in a list, or -1.
func lastProse(units []unit) int {
	for i, u := range slices.Backward(units) {
		if !u.code && u.indent == "" {
			return i
		}
	}
	return -1
}

// joinPrograms makes one unit of each block of a program's text, since a line of it
// alone says something else. The lines of an output stay apart.
func joinPrograms(units []unit) (joined []unit) {
	moved := make([]int, len(units))
	inBlock := func(i int) bool { return i < len(units) && units[i].code && units[i].indent == "" }
	for from := 0; from < len(units); {
		to := from + 1
		for inBlock(from) && inBlock(to) && !strings.HasSuffix(units[to-1].text, gap) {
			to++
		}
		program := to-from > 1 && slices.ContainsFunc(units[from:to], isProgram)
		var lines []string
		for i, u := range units[from:to] {
			if u.needs >= 0 {
				u.needs = moved[u.needs]
			}
			if i == 0 || !program {
				joined = append(joined, u)
			}
			moved[from+i], lines = len(joined)-1, append(lines, u.text)
		}
		if from = to; program {
			joined[len(joined)-1].text = strings.Join(lines, "\n")
		}
	}
	return joined
}

func isProgram(u unit) bool {
	line := strings.Trim(u.text, "` "+gap)
	return strings.HasSuffix(line, "{") || strings.HasSuffix(line, ";") || strings.Contains(line, " := ") || strings.Contains(line, " = ") ||
		patterns().key.MatchString(line)
}

// undecorate returns a line's words, and its mark if it is an item of a list.
func undecorate(line string, fenced bool) (words, mark string, code bool) {
	p := patterns()
	if fenced {
		if line = text.Shorten(line, longSentence); !strings.Contains(line, "`") {
			line = "`" + line + "`"
		}
		return line, "", true
	}
	heading := strings.HasPrefix(strings.TrimLeft(line, "#"), " ") ||
		strings.HasPrefix(line, "**") && strings.Index(line[2:], "**") == len(line)-4 && len(line) < 60
	if m := p.item.FindStringSubmatch(line); m != nil {
		line, mark = m[1]+line[len(m[0]):], "- "
		if m[1] != "" {
			mark = "\x00" // the number is part of the words
		}
	} else if strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|") {
		line, mark = strings.Trim(line, "| "), "- "
	} else if heading {
		line = strings.TrimLeft(line, "# ")
	}
	if strings.ContainsAny(line, "*[@") {
		line = NamesAsCode(withoutMarkup(line))
	}
	if heading && !strings.ContainsAny(line[max(0, len(line)-1):], ":.?!") && !strings.Contains(line, ": ") {
		line += ":"
	}
	spans, _ := text.CodeSpans(line)
	return line, mark, len(spans) == 1 && spans[0] == [2]int{0, len(line)}
}

// withoutMarkup drops emphasis and the addresses of links.
func withoutMarkup(line string) string {
	p := patterns()
	return outsideCode(line, func(prose string) string {
		return p.bold.ReplaceAllString(p.link.ReplaceAllStringFunc(prose, func(link string) string {
			if words, address, _ := strings.Cut(link[1:], "]("); !strings.Contains(address, "\x00") {
				return words
			}
			return link
		}), "$1$2")
	})
}

// NamesAsCode makes code of a name such as @types/node, which only so stays itself in a brief.
func NamesAsCode(line string) string {
	return outsideCode(line, func(prose string) string { return patterns().name.ReplaceAllString(prose, "$1`$2`") })
}

// outsideCode edits a line while a zero byte stands for each piece of code. Emphasis and
// links may enclose code, so that is set aside and not passed over.
func outsideCode(line string, edit func(prose string) string) string {
	var code []string
	spans, _ := text.CodeSpans(line)
	for _, span := range slices.Backward(spans) {
		code, line = append(code, line[span[0]:span[1]]), line[:span[0]]+"\x00"+line[span[1]:]
	}
	line = edit(line)
	for _, piece := range slices.Backward(code) {
		line = strings.Replace(line, "\x00", piece, 1)
	}
	return line
}

// appendSentences adds the units of one line.
func appendSentences(units []unit, u unit, line string) []unit {
	first := len(units)
	for _, sentence := range sentences(line) {
		for i, clause := range clauses(sentence) {
			words := padded(clause[:min(len(clause), 40)])
			u.text, u.deed = clause, i == 0 && !u.code && opensWith(words, outcomeCues)
			// After a gap, "it" and "but" would point at the wrong sentence.
			if i > 0 || len(units) > first && opensWith(words, pointers) {
				u.needs = len(units) - 1
			}
			units = append(units, u)
		}
		// Right after its lead, a later sentence would pass for the main one.
		if u.needs = units[first].needs; u.indent != "" || u.needs >= 0 {
			u.needs = first
		}
	}
	return units
}

// cuts returns the places outside code at which a line may be parted.
func cuts(line string, at func(i int) bool) (places []int) {
	spans, _ := text.CodeSpans(line)
	for i := 1; i < len(line); i++ {
		if len(spans) > 0 && i > spans[0][0] {
			i, spans = spans[0][1]-1, spans[1:]
		} else if at(i) {
			places = append(places, i)
		}
	}
	return places
}

func sentences(line string) (all []string) {
	from := 0
	for _, i := range cuts(line, func(i int) bool { return endsSentence(line[:i], line[i]) }) {
		if s := strings.TrimSpace(line[from:i]); len(s) >= shortSentence || isCourtesy(s) {
			all, from = append(all, s), i
		}
	}
	if s := strings.TrimSpace(line[from:]); s == gap && len(all) > 0 {
		all[len(all)-1] += " " + gap
	} else if s != "" {
		all = append(all, s)
	}
	return all
}

func endsSentence(before string, next byte) bool {
	if strings.HasSuffix(before, "。") {
		return true
	}
	if next != ' ' {
		return false
	}
	for _, short := range []string{"e.g.", "i.e.", "vs.", "etc.", ".."} {
		if strings.HasSuffix(before, short) {
			return false
		}
	}
	return strings.ContainsAny(before[len(before)-1:], ".?!")
}

// clauses parts a long sentence at its punctuation, or else between words.
func clauses(s string) (all []string) {
	for len(s) > longSentence {
		head, cut := s[:longSentence], 0
		for _, i := range cuts(s[:min(len(s), 2*longSentence)], func(i int) bool { return i < len(head) && s[i] == ' ' }) {
			if strings.ContainsAny(s[i-1:i], ",;:") || strings.HasPrefix(s[i:], " — ") {
				if cut = i; i > longSentence/2 {
					break
				}
			} else if cut < longSentence/4 && i > longSentence*3/4 {
				cut = i
			}
		}
		// A long name, such as an address, stays whole.
		if i := strings.IndexByte(s[len(head):], ' '); cut == 0 && i >= 0 && i < longSentence && !strings.Contains(s[:len(head)+i], "`") {
			cut = len(head) + i
		}
		if cut == 0 && len(s) <= 2*longSentence {
			break
		}
		if cut == 0 {
			return append(all, text.Shorten(s, longSentence))
		}
		all, s = append(all, s[:cut]), s[cut+1:]
	}
	return append(all, s)
}

// join writes the chosen units, with a mark wherever words are left out.
func join(units []unit, chosen []bool) string {
	var b strings.Builder
	last := -1
	for i, u := range units {
		if !chosen[i] {
			continue
		}
		if last < 0 && (units[0].resumes || slices.ContainsFunc(units[:i], saysSomething)) {
			b.WriteString(gap)
		}
		if last >= 0 && i > last+1 && !strings.HasSuffix(units[last].text, gap) && !strings.HasPrefix(u.text, gap) {
			b.WriteString(" " + gap)
		}
		if last >= 0 && units[last].line == u.line {
			b.WriteString(" ")
		} else {
			b.WriteString("\n" + strings.ReplaceAll(u.indent, "\x00", ""))
			if u.rank > 0 {
				b.WriteString(strings.Repeat("#", u.rank) + " ")
			}
		}
		if u.lead && i+1 < len(units) && !chosen[i+1] && !leadsNext(units, chosen, i) {
			u.text = strings.TrimSuffix(u.text, ":") // or it would seem to lead what comes after the gap
		}
		b.WriteString(u.text)
		last = i
	}
	if last >= 0 && last < len(units)-1 && !strings.HasSuffix(units[last].text, gap) {
		b.WriteString(" " + gap)
	}
	return strings.TrimPrefix(b.String(), "\n")
}

// leadsNext reports whether the next chosen unit, if there is one, stands under unit i.
func leadsNext(units []unit, chosen []bool, i int) bool {
	skipped := slices.Index(chosen[i+1:], true)
	if skipped < 0 {
		return true
	}
	j := i + 1 + skipped
	for j > i {
		j = units[j].needs
	}
	return j == i
}

func saysSomething(u unit) bool { return !isCourtesy(u.text) && !patterns().empty.MatchString(u.text) }

// Line puts an excerpt on one line.
func Line(excerpt string) string {
	var b strings.Builder
	for line := range strings.Lines(excerpt) {
		if s := b.String(); strings.HasSuffix(s, gap) || s != "" && strings.ContainsAny(s[len(s)-1:], ".:?!,;") {
			b.WriteString(" ")
		} else if s != "" {
			b.WriteString("; ")
		}
		if words, heading := strings.CutPrefix(strings.TrimLeft(line, "#"), " "); heading {
			line = words
		}
		b.WriteString(strings.TrimPrefix(strings.TrimSpace(line), "- "))
	}
	return b.String()
}

// Question returns the question with which a reply ends, or "".
func Question(reply string) string {
	units := split(reply)
	n := len(units)
	if n == 0 || !strings.HasSuffix(units[n-1].text, "?") {
		return ""
	}
	// "Or shall I leave it?" and the end of a long sentence say little alone.
	from := n - 1
	if units[from].indent != "" {
		// Of a list, only one that goes on from "should I:" is a question to the user.
		if from = lastProse(units); from < 0 || !units[from].lead || !hasCue(padded(units[from].text), offerCues) {
			return ""
		}
	}
	for from > 0 && units[from-1].line == units[from].line && units[from].needs == from-1 {
		from--
	}
	var words []string
	for _, u := range units[from:] {
		words = append(words, u.text)
	}
	return strings.Join(words, " ")
}
