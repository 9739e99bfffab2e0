package agent

import (
	_ "embed"
	"strings"
)

//go:embed SKILL.md
var skill string

// skillMark tells our file, of any version, from one that the user has made theirs.
const skillMark = "<!-- Written by 'git checkpoint agent add'."

// skillPart is the skill. Its place is the folder that holds an agent's skills.
type skillPart struct{ place }

func (skillPart) name() string { return "skill" }

func (p skillPart) where() place {
	const file = "/git-checkpoint/SKILL.md"
	return place{p.project + file, p.user + file}
}

func (skillPart) has(text string) (bool, error) { return text != "", nil }

func (skillPart) add(text string, _ launch, _ *made) (string, error) {
	if text != "" && !strings.Contains(text, skillMark) {
		return text, nil
	}
	return skill, nil
}

func (skillPart) remove(text string, _ made) (string, error) {
	if strings.Contains(text, skillMark) {
		return "", nil
	}
	return text, nil
}
