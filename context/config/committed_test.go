package config

import "testing"

func TestCommittedFileProtectsMoreNeverLess(t *testing.T) {
	covered := map[string]bool{}
	for _, tc := range []struct {
		key, own, asked, want string
		named                 bool
	}{
		{"sync.timeout", "", "1ms", "1m", true},
		{"sync.timeout", "", "5m", "5m", false},
		{"watch.quiet", "", "1h", "2s", true},
		{"watch.quiet", "1m", "5s", "5s", false},
		{"watch.interval", "1s", "10s", "1s", true},
		{"watch.poll", "true", "false", "true", true},
		{"watch.poll", "", "true", "true", false},
		{"retention.max", "", "0", "100000", true},
		{"retention.max", "900", "500", "900", true},
		{"retention.max", "", "500000", "500000", false},
		{"retention.budget", "", "1KiB", "1GiB", true},
		{"capture.max_file", "", "1B", "50MiB", true},
		{"capture.max_file", "", "1GiB", "1GiB", false},
		{"capture.max_total", "", "1B", "1GiB", true},
		{"capture.cache", "false", "true", "false", true},
		{"capture.skip", "", "target/", "['target/']", false},
		{"capture.skip", "mine/", "!mine/,target/", "['!mine/', 'target/', 'mine/']", false},
		{"context.threshold", "", "0", "0.65", true},
		{"handoff.budget", "", "500", "500", false},
		{"handoff.max_files", "", "5", "5", false},
		{"handoff.resume_file", "", "true", "false", true},
		{"tools.files", "[]", "AGENTS.md", "[]", true},
		{"tools.files", "", "AGENTS.md", "['AGENTS.md']", false},
		{"redact.patterns", "A-1", "['.+', '[0-9]+', '[A-Z]{2,}', 'B-2']", "['A-1', 'B-2']", true},
		{"agent.save_on", "", "[]", Default().value(t, "agent.save_on"), true},
		{"agent.save_on", "turn", "end", "['turn', 'end']", true},
		{"agent.save_on", "turn", "end,turn", "['turn', 'end']", false},
	} {
		covered[tc.key] = true
		root, state := scratch(t)
		set := func(file, input string) {
			if err := Set(file, tc.key, input); err != nil {
				t.Fatal(err)
			}
		}
		if tc.own != "" {
			set(GlobalFile(), tc.own)
		}
		set(ProjectFile(root), tc.asked)
		c := load(t, root, state)
		if got := c.value(t, tc.key); got != tc.want || (len(c.NotTaken) == 1) != tc.named {
			t.Errorf("%+v: got %s, and not taken: %+v", tc, got, c.NotTaken)
		}
		for _, n := range c.NotTaken {
			if set(LocalFile(state), n.Value); len(load(t, root, state).NotTaken) > 0 {
				t.Errorf("%+v is still named once adopted", tc)
			}
		}
	}
	for _, s := range Settings() {
		if !s.Personal && !covered[s.Key] {
			t.Errorf("%s needs a rule in ruleFor, and a case here", s.Key)
		}
	}
}

func (c Config) value(t *testing.T, key string) string {
	s, err := Lookup(key)
	if err != nil {
		t.Fatal(err)
	}
	return s.Value(c)
}
