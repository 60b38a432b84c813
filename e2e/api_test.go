package e2e

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// An outside module cannot name an internal type, so no public declaration may need one.
func TestPublicPackagesExposeNothingInternal(t *testing.T) {
	const module = "github.com/coalswarm/coalswarm/"
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "../cmd/coalswarm").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	internal := regexp.MustCompile(regexp.QuoteMeta(module) + `([\w/]+/)?internal/`)
	checked := 0
	for path := range exports {
		if !strings.HasPrefix(path, module) || strings.Contains(path, "/internal/") || strings.Contains(path, "/cmd/") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for _, exposed := range exposedTypes(pkg.Scope().Lookup(name)) {
				if checked++; internal.MatchString(exposed.String()) {
					t.Errorf("%s.%s exposes %s", path, name, exposed)
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d types were checked", checked)
	}
}

// exposedTypes lists those that a declaration shows to other packages.
func exposedTypes(object types.Object) []types.Type {
	if !object.Exported() {
		return nil
	}
	declared := types.Unalias(object.Type())
	exposed := []types.Type{declared}
	if _, isType := object.(*types.TypeName); !isType {
		return exposed
	}
	for method := range types.NewMethodSet(types.NewPointer(declared)).Methods() {
		exposed = append(exposed, exposedTypes(method.Obj())...)
	}
	structure, isStruct := declared.Underlying().(*types.Struct)
	if !isStruct {
		return append(exposed, declared.Underlying())
	}
	for field := range structure.Fields() {
		exposed = append(exposed, exposedTypes(field)...)
	}
	return exposed
}
