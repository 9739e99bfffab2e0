package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var helpCmd = command{
	name:     "help",
	args:     "[<topic>...]",
	summary:  "List the commands, or explain one",
	examples: []string{"git checkpoint help restore", "git checkpoint help context add-todo"},
	group:    groupSetup,
	noJSON:   true,
	bind: func(fs *pflag.FlagSet) action {
		man := fs.Bool("man", false, "print the source of the manual page")
		return func(_ context.Context, e *env, args []string) error {
			if *man {
				e.printf("%s", renderManual(e.root))
				return nil
			}
			c, path := e.root, []string{}
			for _, word := range args {
				sub := c.find(word)
				if sub == nil {
					return unknownCommand(c, path, word)
				}
				c, path = sub, append(path, sub.name)
			}
			return e.showHelp(c, path)
		}
	},
}

func (e *env) showHelp(c *command, path []string) error {
	e.json = false
	e.page()
	e.printf("usage: %s\n\n%s.\n", synopsis(c, path), c.summary)
	if c == e.root {
		e.showOverview()
		return nil
	}
	if c.about != "" {
		e.printf("\n%s\n", c.about)
	}
	if len(c.aliases) > 0 {
		e.printf("\nAlso called %s.\n", strings.Join(c.aliases, ", "))
	}
	e.showSection("Commands", commandRows(c.visible()))
	fs, _ := c.flags()
	if !c.noJSON && c.bind != nil {
		fs.AddFlag(new(env).commonFlags(true).Lookup("json"))
	}
	e.showSection("Options", flagRows(fs))
	if len(c.examples) > 0 {
		e.printf("\n%s\n  %s\n", e.paint(bold, "Examples"), strings.Join(c.examples, "\n  "))
	}
	return nil
}

func (e *env) showOverview() {
	e.printf("Start with 'git checkpoint init'. With no command, it saves.\n")
	for g := groupEveryday; g <= groupAutomatic; g++ {
		e.showSection(g.String(), commandRows(e.root.inGroup(g)))
	}
	e.showSection("Options of every command", flagRows(new(env).commonFlags(true)))
	e.printf("\n%s\n\n'git checkpoint help <command>' explains one, with examples.\n", aboutNames)
}

// aboutNames explains <checkpoint>.
const aboutNames = `A <checkpoint> is an id or its prefix, a name given with 'keep', latest,
latest~N, last-green, turn, turn~N, or a time such as '@10 minutes ago'.`

func (c *command) inGroup(g group) []command {
	return slices.DeleteFunc(c.visible(), func(sub command) bool { return sub.group != g })
}

type helpRow struct{ term, meaning string }

func (e *env) showSection(title string, rows []helpRow) {
	if len(rows) == 0 {
		return
	}
	width := 10
	for _, row := range rows {
		width = max(width, len(row.term))
	}
	e.printf("\n%s\n", e.paint(bold, title))
	for _, row := range rows {
		e.printf("  %-*s  %s\n", width, row.term, row.meaning)
	}
}

func commandRows(commands []command) []helpRow {
	var rows []helpRow
	for _, c := range commands {
		rows = append(rows, helpRow{c.name, c.summary})
	}
	return rows
}

func flagRows(fs *pflag.FlagSet) []helpRow {
	var rows []helpRow
	fs.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		term := "    --" + f.Name
		if f.Shorthand != "" {
			term = "-" + f.Shorthand + ", --" + f.Name
		}
		switch {
		case f.NoOptDefVal == "":
			term += " <" + value + ">"
		case value != "":
			term += "[=<" + value + ">]"
		}
		if !slices.Contains([]string{"", "0", "-1", "0s", "false", "[]"}, f.DefValue) {
			meaning += fmt.Sprintf(" (default %s)", f.DefValue)
		}
		rows = append(rows, helpRow{term, meaning})
	})
	return rows
}

func synopsis(c *command, path []string) string {
	line := fullName(path)
	if c.bind == nil && c.fallback != "" {
		return line + " [<command>] [<args>]"
	} else if c.bind == nil {
		return line + " <command> [<args>]"
	}
	if fs, _ := c.flags(); fs.HasAvailableFlags() {
		line += " [<options>]"
	}
	return strings.TrimSpace(line + " " + c.args)
}
