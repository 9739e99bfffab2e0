package insight

import (
	"github.com/git-checkpoint/git-checkpoint/context/clue"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
)

// RecordedAs returns a command as its runs name it in the ledger, and whether
// that is all of it: one that was shortened or redacted may stand for others too.
func RecordedAs(w *workspace.Workspace, args []string) (command string, whole bool) {
	line := shellLine(args)
	command = Describe(w, line, 0, clue.Report{}).Command
	return command, command == line
}
