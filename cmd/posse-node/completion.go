package main

import "io"

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// completions have the shell ask this program, which [execute] answers.
var completions = map[string]string{
	"bash": "complete -C posse-node posse-node\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -C posse-node posse-node\n",
	"fish": "complete -f -c posse-node -a '(env COMP_LINE=(commandline -cp) posse-node)'\n",
}

func (cmd completionCmd) Run(c console) error {
	_, err := io.WriteString(c.out, completions[cmd.Shell])
	return err
}
