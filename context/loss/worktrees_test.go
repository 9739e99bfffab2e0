package loss

import "testing"

func TestWhichPrivateFilesOfADeletedWorktreeAreWork(t *testing.T) {
	for _, c := range []struct {
		file, had, kept string
		want            bool
	}{
		{".env", "PORT=3001\n", "PORT=3000\n", false},
		{".env", "PORT=3001\nAPI_TOKEN=k7Qp2xVw9LmZ4rTb8NcY\n", "PORT=3000\nAPI_TOKEN=h3Jd6sFg1WeR5yUi0OaX\n", true},
		{".env", "REGION=north\n", "PORT=3000\n", true},
		{"notes.txt", "ask about the index\n", "", true},
		{"notes.txt", "one\ntwo\nthree\n", "one\ntwo\n", false},
		{"empty", "", "", false},
		{"app/.idea/misc.xml", "<project/>\n", "", false},
		{".vscode/sftp.json", `{"password": "k7Qp2xVw9LmZ4rTb8NcY"}`, "", true},
	} {
		if got := hadMore(c.file, contentOf("", []byte(c.had)), contentOf("", []byte(c.kept))); got != c.want {
			t.Errorf("%s with %q beside %q: got %v", c.file, c.had, c.kept, got)
		}
	}
}
