package vault

import (
	"strings"
	"testing"

	"filippo.io/age"
)

func FuzzKeyFile(f *testing.F) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		f.Fatal(err)
	}
	secret := identity.String()
	f.Add("# a comment\r\n " + strings.ToLower(secret) + " \r\n")
	f.Add(secret[:len(secret)-1])
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := parseKeys(text, "key.txt")
		if err != nil {
			if strings.Contains(err.Error(), "AGE-SECRET") {
				t.Errorf("the error quotes the key: %v", err)
			}
			return
		}
		if again, err := parseKeys(string(keys[0].text()), ""); err != nil || again[0].ID() != keys[0].ID() {
			t.Errorf("a key that was read cannot be kept: %v", err)
		}
	})
}
