package crew

// maxNamesakes is the most numbers that imported tracks of one name can take.
const maxNamesakes = 100

// ImportTargets lists the tracks that may take what is handed in under a name,
// best first, given the keys that are in use. Each has that name or a numbered
// form of it, and is an import of ours or is new. A key is never used twice, so
// a new track may need [Member.RenameTrack] to get the name listed.
func (m *Member) ImportTargets(name string, inUse []string) ([]Track, error) {
	name, err := CleanName(name)
	if err != nil {
		return nil, err
	}
	taken, byName := map[string]bool{}, map[string][]Track{}
	for _, key := range inUse {
		taken[key] = true
		if t := m.Track(key); t.Imported && t.Ours && !t.Removed {
			byName[t.Name] = append(byName[t.Name], t)
		}
	}
	for key := range m.tracks.edits {
		taken[key] = true
	}
	var targets []Track
	for n := 1; n <= maxNamesakes; n++ {
		t := Track{Name: numbered(name, n), Imported: true, Ours: true}
		if held := byName[t.Name]; held != nil {
			targets = append(targets, held...)
			continue
		}
		for k := n; t.Key == "" || taken[t.Key]; k++ {
			t.Key = m.tracks.importKey(numbered(name, k))
		}
		targets, taken[t.Key] = append(targets, t), true
	}
	return targets, nil
}
