package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"gosalt/engine/project"
	"gosalt/engine/report"
	"gosalt/formulas"
	"gosalt/internal/command/secrets"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
)

// maxSecret leaves room for its block in a class or a pillar file.
const maxSecret = 8 << 20

type secretCommand struct {
	projectFlags
	project *project.Project
	keys    secrets.Keys
}

func newSecretCommand() *cobra.Command {
	s := &secretCommand{}
	group := &cobra.Command{
		Use: "secret", Short: "Encrypt and decrypt values, and change who holds a key",
		Example: examples("gosalt secret encrypt < password.txt"),
		Args:    takes(0, 0), RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	for _, command := range []*cobra.Command{
		{
			Use: "encrypt", Short: "Encrypt the standard input for the project's key holders",
			Example: examples("gosalt secret encrypt < password.txt"), Args: takes(0, 0), RunE: s.encrypt,
		},
		{
			Use: "decrypt", Short: "Decrypt the age and PGP blocks of the standard input",
			Example: examples("gosalt secret decrypt < classes/web/secrets.yml"), Args: takes(0, 0), RunE: s.decrypt,
		},
		{
			Use: "keygen", Short: "Print your public key, and first make a key if you have none",
			Example: examples("gosalt secret keygen >> recipients.txt"), Args: takes(0, 0), RunE: s.keygen,
		},
		{
			Use: "cluster-keys DIR", Short: "Write new keys for a Kubernetes cluster", Args: takes(1, 1), RunE: s.clusterKeys,
			Long: "Write the classes join.yml and keys.yml into the directory of a cluster, with new authorities,\n" +
				"keys and bootstrap token. Nothing is overwritten.",
			Example: examples("gosalt secret cluster-keys classes/cluster/ha"),
		},
		{
			Use: "rekey [PATH...]", Short: "Encrypt the project's values anew, for today's key holders", RunE: s.rekey,
			Long: "Encrypt every age block anew, for the keys in recipients.txt. It looks in the named files and\n" +
				"directories or, with none, in the model, the pillar and the SLS files.",
			Example: examples("gosalt secret rekey"),
		},
	} {
		s.registerDirectory(command)
		command.PreRunE = s.findKeys
		group.AddCommand(command)
	}
	return group
}

func (s *secretCommand) findKeys(command *cobra.Command, _ []string) (err error) {
	s.layout.NoSources = true
	if s.project, err = s.open(command, false); err != nil {
		return err
	}
	s.keys = secrets.Keys{Config: s.project.Config, Machine: s.project.ThisMachine()}
	return nil
}

func (s *secretCommand) encrypt(command *cobra.Command, _ []string) error {
	plain, err := io.ReadAll(io.LimitReader(command.InOrStdin(), maxSecret+1))
	if err != nil {
		return err
	}
	if len(plain) > maxSecret {
		return fmt.Errorf("the standard input is larger than the limit of %d MiB", maxSecret>>20)
	}
	block, err := s.keys.Encrypt(string(plain))
	if err != nil {
		return err
	}
	_, err = io.WriteString(command.OutOrStdout(), block)
	return err
}

func (s *secretCommand) decrypt(command *cobra.Command, _ []string) error {
	source, err := diag.ScanSource(command.InOrStdin(), "standard input")
	if err != nil {
		return err
	}
	plain, err := s.keys.Decrypt(command.Context(), source)
	if err != nil {
		return err
	}
	if terminalWidth(command.OutOrStdout()) > 0 {
		plain = report.Printable(plain)
	}
	_, err = io.WriteString(command.OutOrStdout(), plain)
	return err
}

func (s *secretCommand) keygen(command *cobra.Command, _ []string) error {
	public, made, err := s.keys.Public()
	if err != nil {
		return err
	}
	if made {
		fmt.Fprintf(command.ErrOrStderr(), "Wrote a new key to %s. Keep a copy, and keep it out of git.\n", report.Printable(s.project.Config.AgeKey()))
	}
	_, err = fmt.Fprintln(command.OutOrStdout(), public)
	return err
}

func (s *secretCommand) clusterKeys(command *cobra.Command, arguments []string) error {
	if err := formulas.WriteClusterKeys(arguments[0], s.keys.Encrypt); err != nil {
		return err
	}
	_, err := fmt.Fprintf(command.OutOrStdout(), "Wrote join.yml and keys.yml to %s\n", report.Printable(arguments[0]))
	return err
}

func (s *secretCommand) rekey(command *cobra.Command, paths []string) error {
	var places []secrets.Place
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return err
		}
		places = append(places, secrets.Place{Path: path})
	}
	if len(paths) == 0 {
		places = secrets.PlacesOf(s.project)
	}
	done, err := s.keys.Rekey(command.Context(), places)
	if err != nil {
		return err
	}
	for _, file := range done.SOPS {
		fmt.Fprintf(command.ErrOrStderr(), "warning: %s is a SOPS file, which has keys of its own; change them with sops updatekeys\n", report.Printable(file))
	}
	for _, file := range done.PassedOver {
		fmt.Fprintf(command.ErrOrStderr(), "warning: %s is no SLS file, so its blocks keep their keys; name it to rekey it too\n", report.Printable(file))
	}
	for _, file := range done.Files {
		fmt.Fprintln(command.OutOrStdout(), report.Printable(file))
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "Encrypted %s in %s for %s\n",
		phrase.Count(done.Values, "value"), phrase.Count(len(done.Files), "file"), phrase.Count(done.Holders, "key"))
	return err
}
