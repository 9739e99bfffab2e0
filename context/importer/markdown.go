package importer

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// A model writes a checkpoint's Markdown, so every pattern here is lenient.
var markdown = sync.OnceValue(func() (p struct{ heading, boldHeading, item, now, saved, rule, nothing *regexp.Regexp }) {
	p.heading = regexp.MustCompile(`^ {0,3}(#{1,6})\s*([^#\s].*?)[\s#]*$`)
	p.boldHeading = regexp.MustCompile(`^(?:\*\*|__)([^*_]+)(?:\*\*|__):?\s*$`)
	p.item = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)])(?:\s*\[\s*([xX✓✔~-]?)\s*\]\s*|\s+)(.*)$`)
	p.now = regexp.MustCompile(`(?i)^[*_]*(?:now|in progress)[*_]*\s*:[*_]*\s*`)
	p.saved = regexp.MustCompile(`(?i)saved[*_:\s]*(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)`)
	p.rule = regexp.MustCompile(`^\s*(?:[-*_=]\s*){3,}$`)
	p.nothing = regexp.MustCompile(`(?i)^[(_*]*(?:none|none yet|n/a)[.)_*]*$`)
	return p
})

// section is a heading and the lines below it.
type section struct {
	title string
	kind  kind // "" for a heading that we do not know
	lines []string
}

func sectionKind(title string) kind {
	switch strings.Join(text.Words(title), " ") {
	case "task", "current task", "goal":
		return intent
	case "progress", "todo", "todos", "tasks", "next steps":
		return todo
	case "key decisions", "decisions", "key decision":
		return decision
	case "resume prompt", "resume":
		return summary
	case "constraints", "known constraints":
		return constraint
	case "open questions", "questions":
		return question
	}
	return ""
}

func sections(content string) []section {
	var (
		p      = markdown()
		all    = []section{{}}
		level  int // of the known heading that we are under
		fenced bool
		lines  = strings.Split(content, "\n")
	)
	for i, line := range lines {
		title, depth := "", 0
		trimmed := strings.TrimSpace(line)
		switch heading, bold := p.heading.FindStringSubmatch(line), p.boldHeading.FindStringSubmatch(trimmed); {
		case strings.HasPrefix(trimmed, "```"), strings.HasPrefix(trimmed, "~~~"):
			// A fence around the whole file is the model's wrapping, not code.
			fenced = !fenced && len(all) > 1
			continue
		case fenced:
		case p.rule.MatchString(line):
			continue
		case heading != nil:
			title, depth = heading[2], len(heading[1])
		case bold != nil && sectionKind(bold[1]) != "":
			title, depth = bold[1], 2
		case i+1 < len(lines) && p.rule.MatchString(lines[i+1]) && sectionKind(line) != "":
			title, depth = trimmed, 2
		}
		last := &all[len(all)-1]
		switch kind := sectionKind(title); {
		case title == "":
			last.lines = append(last.lines, line)
		case kind == "" && last.kind != "" && depth > level: // a subheading
			last.lines = append(last.lines, "")
		default:
			all, level = append(all, section{title: strings.Trim(title, "*_: "), kind: kind}), depth
		}
	}
	return all
}

// readMarkdown reads a file of the checkpoint skill. One with none of the
// skill's sections is some other document, and gives nothing.
func (s *source) readMarkdown(data []byte) error {
	p := markdown()
	content := text.Decode(data)
	var at time.Time
	if saved := p.saved.FindStringSubmatch(content); saved != nil {
		at = parseTime(saved[1])
	}
	known := false
	for _, section := range sections(content) {
		known = known || section.kind != ""
		switch body := prose(section.lines); {
		case !known || body == "" || p.nothing.MatchString(body):
		case section.kind == "":
			s.know(fact{kind: note, text: section.title + ": " + body, time: at})
		case section.kind == intent, section.kind == summary:
			s.know(fact{kind: section.kind, text: body, time: at})
		default:
			for _, item := range items(section.lines) {
				item.kind, item.time = section.kind, at
				if mark := p.now.FindString(item.text); mark != "" && item.kind == todo {
					item.text, item.doing = strings.TrimSuffix(item.text[len(mark):], "**"), !item.done
				}
				if item.doing {
					s.know(fact{kind: focus, text: item.text})
				}
				if !p.nothing.MatchString(item.text) {
					s.know(item)
				}
			}
		}
	}
	return nil
}

// prose joins lines, without the marks of a block quote.
func prose(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), ">")) + "\n")
	}
	return strings.TrimSpace(b.String())
}

// items splits lines into list items and paragraphs, joining wrapped lines.
func items(lines []string) []fact {
	var (
		list  []fact
		parts []string
		done  bool
	)
	end := func() {
		if len(parts) > 0 {
			list = append(list, fact{text: text.Line(strings.Join(parts, " ")), done: done})
		}
		parts, done = nil, false
	}
	for _, line := range lines {
		if m := markdown().item.FindStringSubmatch(line); m != nil {
			end()
			parts, done = []string{m[2]}, m[1] != "" && strings.Contains("xX✓✔", m[1])
		} else if strings.TrimSpace(line) == "" {
			end()
		} else {
			parts = append(parts, line)
		}
	}
	end()
	return list
}

// skillKey returns the name under which the checkpoint skill files a project.
func skillKey(origin string) string {
	origin = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(origin, "https://"), "git@"), ".git")
	return regexp.MustCompile(`[^A-Za-z0-9._-]`).ReplaceAllString(origin, "-")
}
