package host

// Member is a path below a folder.
type Member struct {
	Path Path
	Info
	// Depth is 1 for the folder's own members.
	Depth int
	// Shared marks a file that also has a name outside the listing. Recursion must leave it alone:
	// anyone who can write to the folder could have put a hard link to a system file there.
	Shared bool
}

// Tree lists what is below dir, each folder before its members, following no link below dir.
// It lists down to maxDepth, or everything if that is negative.
func Tree(view FileView, dir Path, maxDepth int) ([]Member, error) {
	members, err := appendTree(nil, view, dir, 1, maxDepth)
	names := map[FileID]int{}
	for _, member := range members {
		if member.Kind != Dir && member.Links > 1 {
			names[member.ID]++
		}
	}
	for i, member := range members {
		members[i].Shared = member.Kind != Dir && member.Links > max(1, names[member.ID])
	}
	return members, err
}

func appendTree(members []Member, view FileView, dir Path, depth, maxDepth int) ([]Member, error) {
	if maxDepth >= 0 && depth > maxDepth {
		return members, nil
	}
	infos, err := view.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		path := dir.Join(info.Name)
		members = append(members, Member{Path: path, Info: info, Depth: depth})
		if info.Kind == Dir {
			if members, err = appendTree(members, view, path, depth+1, maxDepth); err != nil {
				return nil, err
			}
		}
	}
	return members, nil
}
