package t

import (
	"fmt"
	"strings"
	"testing"
)

func TestSixteenSavesAtOnceKeepAllSixteen(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.sh(`git worktree add -q ../wt
		for i in $(seq 16); do
			(if [ $((i % 2)) = 0 ]; then cd ../wt; fi; echo $i >f$i; git checkpoint save -m n$i >../id$i) & jobs="$jobs $!"
		done
		git pack-refs --all || true
		for job in $jobs; do wait $job; done`)
	listed := s.ck("list", "--all")
	for i := 1; i <= 16; i++ {
		id := strings.TrimSpace(s.read(fmt.Sprint("../id", i)))
		if got := s.git("show", fmt.Sprintf("%s:f%d", id, i)); got != fmt.Sprint(i) || !strings.Contains(listed, id[:7]) {
			t.Errorf("save %d holds %q, and the list is\n%s", i, got, listed)
		}
		s.git("notes", "--ref", "checkpoints", "show", id)
	}
	s.expectSound()
}

// With --prune=now, gc deletes objects that were written a moment ago and that no
// ref reaches yet.
func TestSavesAndRestoresOutlastGC(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	gc := s.command("sh", "-c", `while [ ! -e "$T/stop" ] && [ -d "$T" ]; do git gc -q --prune=now; sleep 0.1; done`)
	s.check(gc.Start())
	stop := func() { s.write("../stop", ""); _ = gc.Wait() }
	defer stop()
	var ids []string
	for i := range 12 {
		s.write(fmt.Sprintf("d%d/f", i%3), fmt.Sprint("version ", i))
		if ids = append(ids, s.ck("save", "-m", "step")); i%4 == 3 {
			s.write("a.txt", fmt.Sprint("only copy ", i))
			before := s.files()
			s.ck("restore", ids[0])
			s.ck("undo")
			if after := s.files(); after != before {
				t.Fatalf("undo gave\n%s\nand not\n%s", after, before)
			}
		}
	}
	stop()
	s.expectSound()
	for i, id := range ids {
		if got := s.git("show", fmt.Sprintf("%s:d%d/f", id, i%3)); got != fmt.Sprint("version ", i) {
			t.Errorf("checkpoint %d holds %q", i, got)
		}
	}
}

// beforeEachGit runs a script each time git-checkpoint starts git.
func (s *sandbox) beforeEachGit(script string) *sandbox {
	s.check(writeFile(s.top+"/bin/git", "#!/bin/sh\nPATH=${PATH#*:}\n"+script+"\nexec git \"$@\"", 0o755))
	return s.with("PATH=" + s.top + "/bin:" + s.sh(`echo "$PATH"`))
}

// gcUnlessHeld leaves no new object standing from one step of a save to the next.
const gcUnlessHeld = `(unset GIT_INDEX_FILE; git gc -q --prune=now) </dev/null >/dev/null 2>&1`

func TestGCAtEveryStepDoesNotStarveASaveOrARestore(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	pressed := s.beforeEachGit(gcUnlessHeld)
	s.write("d/f", "saved")
	id := pressed.ck("save")
	s.write("d/f", "only copy")
	if pressed.ck("restore", id); s.read("d/f") != "saved" {
		t.Errorf("restore gave %q", s.read("d/f"))
	}
	s.sh("test ! -e .git/gc.pid; git gc -q --prune=now")
	if s.ck("undo"); s.read("d/f") != "only copy" {
		t.Errorf("undo gave %q", s.read("d/f"))
	}
	s.expectSound()
}

func TestASaveKilledWhileItHoldsOffGCBlocksNoGC(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("d/f", "mine")
	s.beforeEachGit(`grep -qs "^$PPID " .git/gc.pid && kill -9 $PPID && exit; `+gcUnlessHeld).try(binary(t), "save")
	// Git on another host waits for the claim to be 12 hours old.
	s.sh(`test -n "$(find .git/gc.pid -mmin +710)"; git gc -q --prune=now`)
	if got := s.git("show", s.ck("save")+":d/f"); got != "mine" {
		t.Errorf("the next save holds %q", got)
	}
	s.expectSound()
}

func TestFilesThatChangeDuringASaveCostNoOtherFile(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	churn := s.command("sh", "-c", `while [ ! -e "$T/stop" ] && [ -d "$T" ]; do
		seq 3000 >temp; : >temp; rm temp; mkdir temp; echo x >temp/f; rm -r temp; ln -s a.txt temp; rm temp; done`)
	s.check(churn.Start())
	defer func() { s.write("../stop", ""); _ = churn.Wait() }()
	for i := range 16 {
		s.write("a.txt", fmt.Sprint("version ", i))
		id := s.with(fmt.Sprint("GIT_CHECKPOINT_CAPTURE_CACHE=", i%4 != 0)).ck("save")
		if got := s.git("show", id+":a.txt"); got != fmt.Sprint("version ", i) {
			t.Fatalf("save %d holds %q", i, got)
		}
	}
	s.write("../stop", "")
	_ = churn.Wait()
	if got := s.git("ls-tree", "-r", "--name-only", s.ck("save")); got != "a.txt" {
		t.Errorf("once all is quiet, the checkpoint holds %q", got)
	}
	s.expectSound()
}

// A file keeps its times when a folder above it is moved. Here that happens as a
// save starts git for the nth time, and the folder is back before the next save.
func TestAFolderThatIsAwayDuringASaveIsInTheNext(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"fast": "", "reference": "rm .git/checkpoint/stat-cache"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n, moved := 1, true; moved; n++ {
				s := emptySandbox(t).in("w")
				// The pause lets the files' times be trusted.
				s.sh(`git init -q; mkdir -p d/in; echo base >d/in/tracked; git add d; git commit -qm base; git checkpoint save
					echo mine | tee d/in/new >d/in/tracked; sleep 0.02; ` + before)
				s.beforeEachGit(`echo >>"$T/calls"
					if [ "$(wc -l <"$T/calls")" -ge ` + fmt.Sprint(n) + ` ] && mkdir "$T/away" 2>/dev/null; then
						mv d "$T/away"; mkdir -p d/in; echo other | tee d/in/tracked >d/in/stranger
					fi`).ck("save")
				moved = s.sh(`if [ -d "$T/away" ]; then rm -rf d; mv "$T/away/d" .; echo moved; fi`) != ""
				got := s.sh(`git grep '' "$(git checkpoint save)" -- d | cut -d: -f2-`)
				if got != "d/in/new:mine\nd/in/tracked:mine" || n == 1 && !moved {
					t.Fatalf("moved (%t) at git number %d, the next save holds\n%s", moved, n, got)
				}
			}
		})
	}
}
