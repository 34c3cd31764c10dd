package crew

// HandedInBy reports whether the track is an imported one that bears a person's name, with or without a number.
func (t Track) HandedInBy(name string) bool { return t.Imported && isFormOf(t.Name, name) }
