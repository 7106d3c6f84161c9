package linux

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
	"gosalt/internal/host/tool"
)

// shadowTool is a command of the shadow suite, with the options gathered so far.
type shadowTool []string

func (t shadowTool) flag(option string, wanted bool) shadowTool {
	if !wanted {
		return t
	}
	return append(t, option)
}

func (t shadowTool) text(option string, text *string) shadowTool {
	if text == nil {
		return t
	}
	return append(t, option, *text)
}

func (t shadowTool) unlessEmpty(option, text string) shadowTool {
	if text == "" {
		return t
	}
	return append(t, option, text)
}

func (t shadowTool) number(option string, number *int) shadowTool {
	if number == nil {
		return t
	}
	return append(t, option, strconv.Itoa(*number))
}

func (t shadowTool) list(option string, names *[]string) shadowTool {
	if names == nil {
		return t
	}
	return append(t, option, strings.Join(*names, ","))
}

// on returns the command for an account, or none if there is no option and so nothing to change.
func (t shadowTool) on(name string) host.Command {
	if len(t) == 1 {
		return host.Command{}
	}
	return t.always(name)
}

func (t shadowTool) always(name string) host.Command {
	return host.Command{Argv: append(t, "--", name)}
}

// runTools runs commands in turn, unless there is a refusal. Their errors quote what they printed.
func (h *Host) runTools(ctx context.Context, refusal error, commands ...host.Command) error {
	if refusal != nil {
		return refusal
	}
	h.accounts.tools.Lock()
	defer h.accounts.tools.Unlock()
	for _, command := range commands {
		if command.Argv == nil {
			continue
		}
		if err := h.clearDeadLocks(ctx); err != nil {
			return err
		}
		// Killed half way, a tool would leave the databases at odds with each other.
		if _, err := tool.Run(context.WithoutCancel(ctx), h, command); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) AddUser(ctx context.Context, user host.NewUser) error {
	add := shadowTool{"useradd"}.number("-u", user.UID).number("-g", user.GID).
		unlessEmpty("-G", strings.Join(user.Groups, ",")).
		unlessEmpty("-c", user.Gecos).unlessEmpty("-d", user.Home).unlessEmpty("-s", user.Shell).
		flag("-m", user.CreateHome).flag("-M", !user.CreateHome).
		flag("-r", user.System).flag("-l", user.NoLogInit).flag("-o", user.NonUnique && user.UID != nil)
	if user.OwnGroup != nil && user.GID == nil {
		add = add.flag("-U", *user.OwnGroup).flag("-N", !*user.OwnGroup)
	}
	return posix.AccountError("add user", user.Name, h.runTools(ctx, posix.CheckNewUser(h, user), add.always(user.Name)))
}

func (h *Host) ChangeUser(ctx context.Context, name string, change host.UserChange) error {
	modify := shadowTool{"usermod"}.text("-l", change.Name).number("-u", change.UID).number("-g", change.GID).
		text("-c", change.Gecos).text("-d", change.Home).text("-s", change.Shell).list("-G", change.Groups).
		flag("-o", change.NonUnique && change.UID != nil).flag("-m", change.MoveHome && change.Home != nil)
	return posix.AccountError("change user", name, h.runTools(ctx, posix.CheckUserChange(h, name, change), modify.on(name)))
}

func (h *Host) RemoveUser(ctx context.Context, name string, removal host.UserRemoval) error {
	_, err := h.User(name)
	remove := shadowTool{"userdel"}.flag("-r", removal.Home).flag("-f", removal.Force)
	return posix.AccountError("remove user", name, h.runTools(ctx, err, remove.always(name)))
}

// A hash travels on standard input, where ps cannot see it.
func (h *Host) ChangeShadow(ctx context.Context, name string, change host.ShadowChange) error {
	var password, lock host.Command
	if change.Password != nil {
		password = host.Command{Argv: []string{"chpasswd", "-e"}, Stdin: name + ":" + *change.Password + "\n"}
	}
	if change.Locked != nil {
		lock = shadowTool{"usermod"}.flag("-L", *change.Locked).flag("-U", !*change.Locked).on(name)
	}
	ageing := shadowTool{"chage"}.number("-d", change.LastChange).number("-M", change.Max).
		number("-W", change.Warn).number("-I", change.Inactive).number("-E", change.Expire)
	// The minimum age goes alone and last, as the chage of shadow 4.20 lacks the option and answers with its usage.
	minimum := shadowTool{"chage"}.number("-m", change.Min)
	err := h.runTools(ctx, posix.CheckShadowChange(h, name, change), password, lock, ageing.on(name), minimum.on(name))
	if tool.Said(err, "--maxdays") && !tool.Said(err, "--mindays") {
		err = errors.New("this machine's chage has no minimum age of a password; leave out mindays")
	}
	return posix.AccountError("change the password of", name, err)
}

func (h *Host) AddGroup(ctx context.Context, group host.NewGroup) error {
	add := shadowTool{"groupadd"}.number("-g", group.GID).flag("-r", group.System).flag("-o", group.NonUnique && group.GID != nil)
	return posix.AccountError("add group", group.Name, h.runTools(ctx, posix.CheckNewGroup(h, group), add.always(group.Name)))
}

func (h *Host) ChangeGroup(ctx context.Context, name string, change host.GroupChange) error {
	commands := []host.Command{
		shadowTool{"groupmod"}.number("-g", change.GID).flag("-o", change.NonUnique && change.GID != nil).on(name),
		shadowTool{"gpasswd"}.list("-M", change.Members).on(name),
	}
	for _, user := range change.Add {
		commands = append(commands, shadowTool{"gpasswd", "-a", user}.on(name))
	}
	for _, user := range change.Remove {
		commands = append(commands, shadowTool{"gpasswd", "-d", user}.on(name))
	}
	return posix.AccountError("change group", name, h.runTools(ctx, posix.CheckGroupChange(h, name, change), commands...))
}

func (h *Host) RemoveGroup(ctx context.Context, name string) error {
	return posix.AccountError("remove group", name, h.runTools(ctx, posix.CheckGroupRemoval(h, name), shadowTool{"groupdel"}.always(name)))
}
