package brief

// The file in which the brief is kept current, and its first line.
const (
	KeptFile = "RESUME.md"
	KeptMark = "<!-- Kept current by git-checkpoint (handoff.resume_file). Edits here are lost. -->"
)

// KeptPointer stands in for the brief where that file could be published.
const KeptPointer = KeptMark + "\n\nRun `git checkpoint handoff` to read where the work stands.\n"
