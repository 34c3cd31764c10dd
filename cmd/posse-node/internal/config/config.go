// Package config lets a TOML file stand in for a command's flags.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is the largest file that is read.
const maxBytes = 1 << 20

// Load reads the file at path, if there is one, and checks all of it against
// flags. A key is a flag's name, and takes what the flag does. The resolver
// fills in the flags that the command line leaves out.
//
// If a flag is tagged predictor:"file", its value may name a file beside path. If it is
// tagged secret, no error quotes its line.
func Load(path string, flags []*kong.Flag) (kong.Resolver, error) {
	table, err := read(path, flags)
	if err != nil {
		return nil, err
	}
	values := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		flag, err := find(key, flags)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if _, twice := values[flag.Name]; twice {
			return nil, fmt.Errorf("%s: %s is set twice", path, flag.Name)
		}
		if values[flag.Name], err = convert(table[key], flag, filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, key, err)
		}
	}
	return kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		return values[flag.Name], nil
	}), nil
}

// Read fills flags, a pointer to a struct of them, from the file at path alone.
func Read(path string, flags any) error {
	parser, err := kong.New(flags, kong.NoDefaultHelp())
	if err != nil {
		return err
	}
	resolver, err := Load(path, parser.Model.Flags)
	if err != nil {
		return err
	}
	if err := kong.Resolvers(resolver).Apply(parser); err != nil {
		return err
	}
	if _, err := parser.Parse(nil); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func read(path string, flags []*kong.Flag) (map[string]any, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s: larger than 1 MiB", path)
	}

	var table map[string]any
	err = toml.Unmarshal(text, &table)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, _ := bad.Position()
		line := strings.TrimSuffix(strings.Split(string(text), "\n")[row-1], "\r")
		quoted, cause := strings.TrimSpace(line), strings.TrimPrefix(bad.Error(), "toml: ")
		if i := slices.IndexFunc(flags, func(f *kong.Flag) bool { return f.Tag.Has("secret") && mentions(line, f) }); i >= 0 {
			quoted, cause = flags[i].Name, "the line is not valid, or is there twice"
		}
		return nil, fmt.Errorf("%s:%d: %.80s: %s", path, row, quoted, explain(line, cause))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func mentions(line string, flag *kong.Flag) bool {
	return strings.Contains(strings.ReplaceAll(strings.ToLower(line), "_", "-"), flag.Name)
}

// lookalikes are what word processors and web pages put for spaces, quotes and line ends.
const lookalikes = "\u00a0\u202f\u3000“”„‘’\r"

// explain gives the cause and the fix for a line that is not TOML.
func explain(line, cause string) string {
	for _, r := range line {
		if strings.ContainsRune(lookalikes, r) {
			return fmt.Sprintf("the line has %+q where TOML may want a plain space, quote or line end; retype it in a text editor", r)
		}
	}
	return cause + `; write key = "value", or key = 'value' if it has a backslash`
}

func find(key string, flags []*kong.Flag) (*kong.Flag, error) {
	var names []string
	for _, flag := range flags {
		if flag.Name == strings.ReplaceAll(key, "_", "-") {
			return flag, nil
		}
		names = append(names, flag.Name)
	}
	return nil, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(names, ", "))
}

// convert turns a TOML value into what would be typed, and tries it on the flag.
func convert(value any, flag *kong.Flag, dir string) (any, error) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	} else if !flag.IsSlice() {
		return nil, errors.New("want one value, not a list")
	}
	var words []any
	for _, v := range list {
		switch v.(type) {
		case string, int64, bool:
		case float64:
			if flag.Target.Kind() == reflect.String {
				return nil, errors.New("want a quoted text, not a number") // 1.10 has become 1.1 by now.
			}
		default:
			return nil, errors.New("want a quoted text, a number, true or false")
		}
		word := fmt.Sprint(v)
		if flag.Tag.Get("predictor") == "file" && filepath.IsLocal(word) {
			if info, err := os.Stat(filepath.Join(dir, word)); err == nil && info.Mode().IsRegular() {
				word = filepath.Join(dir, word)
			}
		}
		scratch := reflect.New(flag.Target.Type()).Elem()
		if scratch.Kind() == reflect.Pointer {
			scratch = reflect.New(scratch.Type().Elem())
		}
		typed := &kong.DecodeContext{Value: flag.Value, Scan: kong.Scan().PushTyped(word, kong.FlagValueToken)}
		if err := flag.Mapper.Decode(typed, scratch); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	switch {
	case len(words) == 0:
		return nil, nil
	case flag.IsSlice():
		return words, nil
	}
	return words[0], nil
}
