package t

import "testing"

// BenchmarkDetect times 'context refresh' on the large tree, with one file edited.
func BenchmarkDetect(b *testing.B) {
	s := largeTree.open(b)
	s.write(largeTree.edited, s.read(largeTree.edited)+"// TODO: count the dropped packets\n")
	turnAbout(b, s.editor(largeTree.edited), s.baseline(), s.ours("refresh", "context", "refresh"))
	s.sh("grep -q 'count the dropped packets' CLAUDE.md")
	b.ReportMetric(s.peakMB("context", "refresh"), "peak-MB")
}
