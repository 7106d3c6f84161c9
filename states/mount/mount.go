// Package mount holds the states that mount file systems and activate swap, now and at boot.
package mount

import (
	"gosalt/internal/value"
	"gosalt/modules/mount"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Mounted]("mount.mounted", "Mounts a file system with these options, and keeps it in fstab."),
		states.Define[Unmounted]("mount.unmounted", "Unmounts a file system."),
		states.Define[Swap]("mount.swap", "Swaps to a device or file, and keeps it in fstab."),
		states.Define[FstabPresent]("mount.fstab_present", "Keeps an entry in fstab."),
		states.Define[FstabAbsent]("mount.fstab_absent", "Removes an entry from fstab."),
	}
}

// persist adds the saving of an entry that has been set.
func persist(steps *step.Sequence, table mount.Fstab, outcome mount.Outcome, replaced string) {
	switch outcome {
	case mount.New:
		steps.Add("A new entry would be added to the fstab.", "Added new entry to the fstab.", "persist", value.Str("new"), step.Writing(table.Save))
	case mount.Changed:
		steps.Add("The entry in the fstab would be updated."+replaced, "Updated the entry in the fstab."+replaced,
			"persist", value.Str("update"), step.Writing(table.Save))
	case mount.Present:
		steps.Say("Entry already exists in the fstab.")
	}
}

// replacing names the line that an entry takes the place of, if that was for another place.
func replacing(former, entry mount.Entry) string {
	if former.Point == "" || former.Point == entry.Point {
		return ""
	}
	return " That removes the entry for " + former.Point + "."
}

// checked returns the plan, or its failure in advance if there is an obstacle.
func checked(plan states.Plan, obstacle error) (states.Plan, error) {
	if obstacle != nil {
		return states.Blocked(plan.Preview, obstacle)
	}
	return plan, nil
}
