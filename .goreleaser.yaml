# 'goreleaser release --snapshot --clean' writes the archives and packages to dist/.
version: 2
project_name: git-checkpoint

before:
  hooks:
    - >-
      sh -ec 'rm -rf .release; mkdir -p .release/man .release/completions;
      go build -ldflags "-X main.release={{ .Version }}" -o .release/tool ./cmd/git-checkpoint;
      cd .release;
      ./tool help --man >man/git-checkpoint.1;
      gzip -9nc man/git-checkpoint.1 >git-checkpoint.1.gz;
      ./tool completion bash >completions/git-checkpoint.bash;
      ./tool completion zsh >completions/_git-checkpoint;
      ./tool completion fish >completions/git-checkpoint.fish;
      ./tool completion powershell >completions/git-checkpoint.ps1'

builds:
  - main: ./cmd/git-checkpoint
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs/*.md
      - {src: .release/man/*, dst: man, strip_parent: true}
      - {src: .release/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb, rpm]
    maintainer: The git-checkpoint authors
    description: Keep uncommitted work, and the context around it, in git
    license: MIT
    section: vcs
    suggests: [rclone]
    overrides:
      deb:
        dependencies: ["git (>= 1:2.39)"]
      rpm:
        dependencies: ["git-core >= 2.39"]
    contents:
      - {src: .release/git-checkpoint.1.gz, dst: /usr/share/man/man1/git-checkpoint.1.gz}
      - {src: .release/completions/git-checkpoint.bash, dst: /usr/share/bash-completion/completions/git-checkpoint}
      - {src: .release/completions/git-checkpoint.fish, dst: /usr/share/fish/vendor_conf.d/git-checkpoint.fish}
      - {src: .release/completions/_git-checkpoint, dst: /usr/share/zsh/vendor-completions/_git-checkpoint, packager: deb}
      - {src: .release/completions/_git-checkpoint, dst: /usr/share/zsh/site-functions/_git-checkpoint, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/git-checkpoint/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/git-checkpoint/LICENSE, packager: rpm}
      - {src: README.md, dst: /usr/share/doc/git-checkpoint/README.md}
      - {src: docs/*.md, dst: /usr/share/doc/git-checkpoint/docs/}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-dev.{{ .ShortCommit }}"

changelog:
  disable: true

release:
  disable: true
