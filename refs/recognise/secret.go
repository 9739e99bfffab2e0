package recognise

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
)

// Secrets returns the patterns for files that exist to hold a credential.
func Secrets() []string {
	return []string{
		".env", ".env.*", ".env-*", ".env_*", ".env *", ".env(*", ".env[0-9]*", ".env~", "*.env", ".dev.vars", ".dev.vars.*", "**/.streamlit/secrets.toml",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_*_sk", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "AuthKey_*.p8",
		".netrc", "_netrc", ".pgpass", ".mylogin.cnf", ".git-credentials", ".htpasswd", ".vault-token", ".vault_pass", ".vault_pass.txt",
		// What was typed at a prompt.
		".bash_history", ".zsh_history", ".sh_history", ".zhistory", ".histfile", "fish_history", "ConsoleHost_history.txt",
		".mysql_history", ".psql_history", ".sqlite_history", ".rediscli_history", ".dbshell", ".python_history", ".node_repl_history", ".irb_history",
		// Package managers.
		"**/.cargo/credentials", "**/.cargo/credentials.toml", "**/.gem/credentials", "**/pypoetry/auth.toml", "pub-credentials.json",
		// Clouds.
		"**/.aws/credentials", "**/.aws/sso/cache/*", "**/.aws/cli/cache/*", "application_default_credentials.json", "**/gcloud/*.db",
		"**/gcloud/legacy_credentials/**", "client_secret*.json", "*-firebase-adminsdk-*.json", "**/.azure/accessTokens.json",
		"**/.azure/msal_token_cache.*", "**/.azure/service_principal_entries.*", "credentials.tfrc.json", "**/.pulumi/credentials.json",
		// Clusters and registries.
		"**/.kube/config", "kubeconfig", "*.kubeconfig", ".dockercfg", ".dockerconfigjson", "**/containers/auth.json", "**/sops/age/keys.txt",
		// Agents.
		".credentials.json", "**/.codex/auth.json", "oauth_creds.json", "mcp-oauth-tokens.json", "**/opencode/auth.json",
		"**/github-copilot/apps.json", "**/github-copilot/hosts.json", "**/huggingface/token", "**/huggingface/stored_tokens",
		"!.env*[._-]example", "!.env*[._-]sample", "!.env*[._-]template", "!.env*[._-]dist", "!.env*.d.ts", "!.dev.vars.example", "!example.env", "!sample.env",
	}
}

// settingsFiles are the files in which a tool keeps settings, and at times a credential.
var settingsFiles = sync.OnceValue(func() rules.List {
	return rules.Parse([]string{
		".envrc", ".envrc.*", "!.envrc.example", "!.envrc.sample", ".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml", ".pypirc", "pip.conf", "pip.ini",
		".condarc", "/auth.json", "**/*composer/auth.json", "auth.toml", "nuget.config", "**/.m2/settings.xml", "gradle.properties", "**/.bundle/config", ".my.cnf", ".pg_service.conf",
		"credentials", "credentials.json", "credentials.toml", "*service[-_]account*.json", "*serviceaccount*.json", "**/.aws/config", ".s3cfg", ".boto", "rclone.conf",
		".terraformrc", "terraform.rc", "*.tfvars", "*.tfstate", "*.tfstate.backup", ".databrickscfg", ".sentryclirc", "**/gh/hosts.yml", "**/doctl/config.yaml",
		"**/.fly/config.yml", "kubeconfig*.y*ml", "kubeconfig.json", "talosconfig", "**/.docker/config.json", ".claude.json", ".aider.conf.yml",
		".flaskenv", "**/.vscode/sftp.json", "sftp-config.json", ".ftpconfig", "key.properties", "keystore.properties", "signing.properties",
	}, true)
})

// assignedCredential matches a credential with its value, which is the first group
// that is not empty. One that a variable or a program supplies does not match.
var assignedCredential = sync.OnceValue(func() *regexp.Regexp {
	const value = `([^\s"'$%{<\[(\x60][^\s"'<,]{3,})`
	return regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase)?|pwd|token|secret|auth(?:ident)?|[\w-]key(?:-data|_base)?)["']?[ \t]*(?:[=:>]|value=)[ \t]*["']?` + value +
		`|://[^\s/:@]*:([^\s/$%{<][^\s/]*)@|(?m:^BUNDLE_\w+__\w+: *["']?[^\s:/]+:([^\s/]+))|_auth(?:token)?["']? +["']?` + value)
})

// IsSettings reports whether a path is that of a tool's settings.
func IsSettings(path string) bool { return settingsFiles().MatchItself(path, false) == rules.Exclude }

// HoldsCredential reads a tool's settings. A file that cannot be read is taken to hold one.
func HoldsCredential(root, name string) bool {
	const maxSettings = 4 << 20
	data, err := disk.ReadRegular(filepath.Join(root, name), maxSettings)
	data = slices.DeleteFunc(data, func(b byte) bool { return b == 0 }) // of UTF-16
	return err != nil || AssignsCredential(data)
}

// AssignsCredential reports whether some of a tool's settings give a credential its value.
func AssignsCredential(data []byte) bool {
	return slices.ContainsFunc(assignedCredential().FindAllSubmatch(data, -1), func(m [][]byte) bool {
		return !slices.Contains([]string{"true", "false", "null", "none", "ssh-rsa", "ssh-ed25519"}, string(slices.Concat(m[1:]...)))
	})
}
