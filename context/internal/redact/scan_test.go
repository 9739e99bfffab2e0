package redact

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

func scan(t *testing.T, path string, content []byte) Scanned {
	t.Helper()
	scanned, err := New("", nil).Scan(path, iotest.HalfReader(bytes.NewReader(content)))
	if err != nil {
		t.Fatal(err)
	}
	return scanned
}

func wide(s string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestScanFindsAKeyAtEveryEdgeAndInEveryEncoding(t *testing.T) {
	encodings := map[string]func(string) []byte{
		"UTF-8":    func(s string) []byte { return []byte(s) },
		"UTF-16LE": func(s string) []byte { return wide(s, binary.LittleEndian) },
		"UTF-16BE": func(s string) []byte { return wide(s, binary.BigEndian) },
	}
	for _, key := range []string{keys()[0], keys()[8]} {
		for name, encode := range encodings {
			unit := len(encode(" "))
			for _, at := range []int{100, stride - 20, stride, stride + margin - 20, 2*stride - 20} {
				head := encode("\ufeff😀 one\ntwo\n")
				content := bytes.Join([][]byte{head, bytes.Repeat(encode(" "), (at-len(head))/unit), encode(key + "\n"), bytes.Repeat(encode(" "), margin)}, nil)
				got := scan(t, "a.txt", content)
				mark := []byte(Mark)
				if got.Order != nil {
					mark = text.ToUTF16(Mark, got.Order)
				}
				if len(got.Secrets) != 1 || got.Binary || !bytes.Equal(mark, encode(Mark)) {
					t.Fatalf("%s at %d: got %+v", name, at, got)
				}
				s := got.Secrets[0]
				if !bytes.Equal(content[s.Start:s.End], encode(key)) || s.Line != 3 || !s.Certain || s.Fingerprint != fingerprint(key) {
					t.Errorf("%s at %d: got %+v", name, at, s)
				}
			}
		}
	}
}

func TestScanFindsKeysInADatabase(t *testing.T) {
	for _, key := range keys()[:6] {
		for name, row := range map[string][]byte{"columns": []byte("service" + key + "active"), "UTF-16": wide(" "+key, binary.BigEndian)} {
			got := scan(t, "app.db", append([]byte("SQLite format 3\x00\x10\x00\x01\x01"), row...))
			if !got.Binary || len(got.Secrets) != 1 || !got.Secrets[0].Certain {
				t.Errorf("%.6s in %s: got %+v", key, name, got)
			}
		}
	}
}

func TestWhatIsCertain(t *testing.T) {
	begin, end := "-----BEGIN PRIVATE"+" KEY-----", "-----END PRIVATE KEY-----"
	for _, c := range []struct {
		path, content string
		certain       bool
	}{
		{".npmrc", "//r.example/:_authToken=Zq8npmrc77x", true},
		{"a/.pypirc", "password = swordfish", true},
		{"a.json", `"` + begin + `\n` + random(64, base62) + `\n` + end + `\n"`, true},
		{".npmrc", "always-auth=true\n//r.example/:_authToken=${NPM_TOKEN}", false},
		{"a.py", "password = 'swordfish'", true},
		{"mail.py", `password = "qwer tyui opas dfgh"`, true},
		{"a.py", `API_KEY = "` + random(24, base62) + `"`, true},
		{"tests/test_api.py", `BOT_TOKEN = "k8Jq2mVz9LpR4tYw"`, true},
		{"tests/test_api.py", `reply = {"access_token": "k8Jq2mVz9LpR4tYw"}`, false},
		{"api.http", "Authorization: Bearer k8Jq2mVz9LpR4tYw", true},
		{"auth.test.ts", `signUp({password: "securePassword123"}); password = "attacker-pw-123"`, false},
		{"Form.tsx", `const [password2Errors] = f(); labels = {password: "Contrasinal"}; PASSWORD = "password_field"`, false},
		{"a.go", "password = hashedPassword2\nSET_TOKEN = 0x0c0c0a01\n// token = 1*tchar\nrawToken(`0e12456789`)", false},
		{"a.py", `SSE_KEY = "fs.s3.enableServerSideEncryption"; ids = {"AWS::Api::ApiKey": "48205d4ffd7feba3"}`, false},
		{"README.md", `curl -d '{"password":"SecurePass123!"}'`, false},
		{"a_test.go", `{password: "Sup3rS3cret!"}, {password: "Sh0rt!"}, {password: "Tr0ub4dor&3"}`, false},
		{"A.java", `KEY_PASSWORD = "pref_pwd2"; SECRET = "HmacSHA256"; password = "bg-red-500"; password = "#login-pw"; password = "required|min:8"`, false},
		{"a.min.js", `e=ask("New password: "),E=n.limit2,m="x";a?"A common password":"english_words"`, false},
		{"a.md", "if credentials.password == \"swordfish\", pass `asn1Spec`, arn:aws:sm:*:secret:s2svpn!x9", false},
		{"a.js", `if (s.startsWith("` + begin + `")) { return parsePrivateKeyFromText(s, options, callback) } else if (s.endsWith("` + end + `"))`, false},
		{"a.js", "data:" + random(80, base62) + "/EA" + "AA" + random(40, base62) + "+" + random(80, base62), false},
		{".mcp.json", `{"env":{"SEARCH_KEY":"` + random(24, base62) + `"}}`, true},
		{".mcp.json", `{"headers":{"Authorization":"Bearer ` + random(24, base62) + `"}}`, true},
		{"compose.yml", "POSTGRES_USER: bookshop\nPOSTGRES_PASSWORD: bookshop\nsecret: db-creds-v2", false},
		{"config.yml", "password: Mindestens acht Zeichen", false},
		{"settings.py", "PASSWORD = read_password2\nFIELDS = ['password', 'address2']", false},
		{"config.js", `{forgotPassword: "accounts:recover", password: "/sign-in-again"}`, false},
		{"locales/de/config.json", `{"password": "Kennwort"}`, false},
		{"testdata/users.json", `{"password": "x7Lq2mVz9"}`, true},
		{"testdata/users.json", `{"password": "wrong-pass-77"}`, false},
		{"package.json", `{"csrf-token": "1.0.0-beta.12"}`, false},
		{"compose.yml", "URL: mongodb+srv://user:<password>@cluster0.acme.net", false},
		{"package.json", `{"@acme/secret": "workspace:^1.0.0", "hash-password": "scripts/hash2.js"}`, false},
		{"pnpm-lock.yaml", "'@acme/password': link:../password2", false},
		{"ci.yml", "uses: docker://node:20-alpine3@sha256:0a1b\nCACHE_KEY: ubuntu22-node18-abc", false},
		{"Dockerfile", "ENV GPG_KEY=" + random(40, "0123456789ABCDEF"), false},
		{"config.ts", `{STORAGE_KEY: "myApp2024State", password: "required|min:8"}`, false},
		{"config.yml", "first_pass: analysis\nshadowPass: cascaded\ncreatePassword: automatic\nlabel.password: Wachtwoord", false},
		{"messages_de.properties", `bad.password=Ung\u00fcltig`, false},
		{"secrets/VERSION", "release-2024", false},
		{"config.yml", "EXCHANGE_PASSWORD: swordfish", true},
		{"config.yml", "clickhouse_password: swordfish", true},
		{"secrets/README", "Put one file here for each secret.", false},
		{"a.go", "s.ReadUint16LengthPrefixed(&b)", false},
		{"a.go", "dropbox = newStorageAgent\ndisk_" + "test_somethinglong", false},
	} {
		certain := false
		for _, s := range scan(t, c.path, []byte(c.content)).Secrets {
			certain = certain || s.Certain
		}
		if certain != c.certain {
			t.Errorf("%s, %q: certain is %v", c.path, c.content, certain)
		}
	}
}

func TestPasswordsThatAreCertain(t *testing.T) {
	own := []string{"Zq7m" + "Tr0ubXx9", "summer" + "2031!x", "k9#Lm" + "2$vQ-p"}
	none := []string{
		"postgres", "password123", "Passw0rd!", "mysecretpassword", "shop_password", "changeme1", "YourStrong!Passw0rd", "12345678", "[REDACTED:3f9c01d27b6e]",
		"${DB_PASSWORD}", "$DB_PASS_2", "${PW:-dev12345}", "{{.Values.pw2}}", "{self.pw2}", "%(password2)s", "#{pw2_value}", "DB2_PASSWORD", "ENC(Zq7mTr0ubXx9)",
	}
	for _, c := range []struct {
		path, frame string
		word        bool // a plain one counts too
	}{
		{"src/main/resources/application-prod.properties", "spring.datasource.password=%\n", true},
		{"config/database.yml", "production:\n  username: shop\n  password: % # live\n", true},
		{"docker-compose.yml", "    environment:\n      - POSTGRES_PASSWORD=%\n", true},
		{"wp-config.php", "define( 'DB_PASSWORD', '%' );", true},
		{"site/settings.py", "{'PASSWORD': '%'}", true},
		{".mcp.json", `{"env":{"DB_PASS":"%"}}`, true},
		{".cursor/mcp.json", `{"args":["--password", "%"]}`, true},
		{"secrets/db_password.txt", "%\n", true},
		{"k8s/api.yaml", "- name: DB_PASSWORD\n  value: \"%\"\n", false},
		{"conf/pool.xml", "<password>%</password>", false},
		{"deploy.sh", "PGPASSWORD='%' psql", true},
		{"test-runner/config/database.yml", "password: %\n", true},
		{"lang-service/config/database.yml", "password: %\n", true},
		{"docs/config/database.yml", "password: %\n", true},
		{"test/config/database.yml", "password: %\n", false},
		{"tests/test_db.py", `connect(user="app", password="%")`, false},
		{"db.py", `password = "%"`, true},
		{"db.py", `connect(user="app", password='%')`, true},
		{"db.py", `os.getenv("DB_PASSWORD", "%")`, false},
		{"mail.py", `smtp.login(cfg["user"], "%")`, false},
		{"get.py", `requests.get(url, auth=("app", "%"))`, false},
		{"a.ipynb", `"password = \"%\"\n",`, true},
		{"db.ts", `const dbPassword: string = '%'`, false},
		{"db.js", `{password: process.env.DB_PASSWORD || "%"}`, false},
		{"db.go", `password := "%"`, true},
		{"db.rs", `const PASSWORD: &str = "%";`, false},
		{"Db.java", `source.setPassword("%");`, false},
		{"Db.java", `DriverManager.getConnection(url, "app", "%");`, false},
		{"db.php", `mysqli_connect("db", "app", "%", "shop");`, false},
		{"wifi.ino", `#define WIFI_PASSWORD "%"`, false},
		{"wifi.c", `char password[] = "%";`, false},
		{"users.sql", `CREATE USER app IDENTIFIED BY '%';`, false},
		{"notes.md", "The staging password is %.", false},
		{"notes.txt", "password: %\n", false},
		{"notes.txt", "Password:\n%\n", false},
		{"notes.md", "**Password:** `%`\n", false},
		{"docs/setup.md", "| password | % |\n", false},
		{"db.py", `DB_PASSWORD_PROD = "%"`, true},
		{"e2e/a.spec.ts", `await page.fill('#password', '%');`, false},
		{"a.ps1", `ConvertTo-SecureString "%" -AsPlainText`, false},
		{"db.py", `DB = "postgres://app:%@db.internal/app"`, true},
		{"db.py", `DB = "postgres://app:%@localhost/app"`, false},
		{"get.sh", `get https://me:%@files.internal/a`, false},
		{"db.go", `open("app:%@tcp(db:3306)/app")`, false},
		{"Db.cs", `"Server=db;User Id=sa;Password=%;"`, false},
		{"notes.md", "mysql -uroot -p% shop", true},
	} {
		for _, value := range slices.Concat(own, none, []string{"swordfish"}) {
			content, got := strings.Replace(c.frame, "%", value, 1), ""
			for _, s := range scan(t, c.path, []byte(content)).Secrets {
				if s.Certain {
					got = content[s.Start:s.End]
				}
			}
			if want := slices.Contains(own, value) || c.word && value == "swordfish"; want != (got != "") || want && !strings.Contains(got, value) {
				t.Errorf("%s, %q: got %q", c.path, content, got)
			}
		}
	}
}

func TestScanReportsAFailedRead(t *testing.T) {
	content := io.MultiReader(strings.NewReader("a"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := New("", nil).Scan("a", content); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestDigestFollowsPatternsAndValues(t *testing.T) {
	root := t.TempDir()
	plain := New(root, nil).Digest()
	write(t, root, ".env", "PORT=3000\n")
	if New(root, nil).Digest() != plain || New(root, []string{"a+"}).Digest() == plain {
		t.Error("a pattern must change the digest, and a setting must not")
	}
	write(t, root, ".env-prod", "TOKEN=made-up-4411\n")
	if New(root, nil).Digest() == plain {
		t.Error("a new secret must change the digest")
	}
	if PathKind("a.go") != "" || PathKind("k.yaml") == "" || PathKind("a_test.go") == "" {
		t.Error("only a path that a rule is for has a kind")
	}
}
