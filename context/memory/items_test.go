package memory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
)

func TestAConfirmedGuessOfAnyKindIsKeptAndNotGuessedAgain(t *testing.T) {
	for kind, becomes := range map[string]string{
		memory.KindIntent: "intent", memory.KindFocus: "focus", memory.KindDecision: "decision", memory.KindConstraint: "constraint",
		memory.KindQuestion: "question", memory.KindTodo: "todo", memory.KindLearning: "note", memory.KindStack: "note",
	} {
		guess := memory.Fact{Item: memory.Item{Text: "the guess"}, Kind: kind, Confidence: 1}
		c := edited(t, &memory.Context{}, by("a"), func(c *memory.Context) {
			c.AddDetected(guess)
			must(c.Confirm("", c.Detected[0].ID))(t)
		})
		c.AddDetected(guess)
		if all := memory.Diff(nil, c); len(all) != 1 || all[0].Kind != becomes || !strings.HasSuffix(all[0].After, "the guess") {
			t.Errorf("a %s became %+v", kind, all)
		}
	}
}

func TestAGuessDeletedFromADraftStaysAway(t *testing.T) {
	guess := memory.Fact{Item: memory.Item{Text: "uses Redis"}, Kind: memory.KindService}
	c := edited(t, &memory.Context{}, by("a"), func(c *memory.Context) { c.AddDetected(guess) })
	if err := c.Adopt(&memory.Context{}); err != nil {
		t.Fatal(err)
	}
	if c.AddDetected(guess); len(c.Detected) > 0 {
		t.Errorf("it came back: %+v", c.Detected)
	}
}

func TestTheConversationThatWasActiveLongestAgoMakesRoom(t *testing.T) {
	c := &memory.Context{}
	for i := range 30 {
		c.Conversation("claude", fmt.Sprint(i)).Updated = time.Unix(int64(i+1), 0)
	}
	c.Conversation("claude", "0").Updated = time.Unix(99, 0)
	c.Conversation("codex", "new")
	if len(c.Conversations) != 30 || slices.ContainsFunc(c.Conversations, func(s memory.Conversation) bool { return s.Session == "1" }) {
		t.Errorf("%d are kept, from %+v", len(c.Conversations), c.Conversations[:2])
	}
}

func TestAnIDThatIsNotOneItemsRemovesNothing(t *testing.T) {
	c := &memory.Context{Constraints: []memory.Item{{ID: "bc1", Text: "one"}, {ID: "bc2", Text: "two"}}}
	for _, id := range []string{"bc", "", c.OpenTask("login").ID} {
		if _, err := c.Remove(id); err == nil || len(c.Constraints)+len(c.Tasks) != 3 {
			t.Errorf("removing %q gave %v", id, err)
		}
	}
}
