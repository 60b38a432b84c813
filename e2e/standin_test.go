//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// Stand-ins take the place of the two public images where those are absent, so
// the tests pull nothing. Images built on a stand-in inherit its label.
const standInLabel = "coalswarm.stand-in"

// tool runs a program in a folder and returns its standard output.
func tool(t *testing.T, dir string, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "CGO_ENABLED=0")
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

func provideImages(t *testing.T, project string) {
	t.Helper()
	// The tags are shared by all who use this daemon.
	turn := flock.New(filepath.Join(os.TempDir(), standInLabel+".lock"), flock.SetPermissions(0o644))
	if err := turn.Lock(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { turn.Close() })
	removeStandIns := func() {
		tool(t, "", "docker", "container", "prune", "--force", "--filter", "label="+standInLabel)
		tool(t, "", "docker", "image", "prune", "--all", "--force", "--filter", "label="+standInLabel)
	}
	removeStandIns() // those of a test that was killed
	t.Cleanup(removeStandIns)
	for file, makeImage := range map[string]func(*testing.T, string){"Dockerfile": standInForGo, "docker-compose.yml": standInForNATS} {
		tag := regexp.MustCompile(`(?:FROM|image:) (\S+)`).FindStringSubmatch(readFile(t, filepath.Join(project, file)))[1]
		if tool(t, "", "docker", "images", "--quiet", tag) == "" {
			makeImage(t, tag)
		}
	}
}

func standInForNATS(t *testing.T, tag string) {
	root := t.TempDir()
	tool(t, testenv.Root(), "go", "build", "-ldflags=-s", "-o", filepath.Join(root, "nats-server"), "github.com/nats-io/nats-server/v2")
	importImage(t, tag, root, nil, `ENTRYPOINT ["/nats-server"]`)
}

// standInForGo holds this machine's toolchain, and the modules and compiled
// packages that the build needs. All keep their paths, on which Go's cache depends,
// and /src leads to the repository's path. So the Dockerfile need only link.
func standInForGo(t *testing.T, tag string) {
	project, root := testenv.Root(), t.TempDir()
	if err := os.Symlink(project, filepath.Join(root, "src")); err != nil {
		t.Fatal(err)
	}
	env := strings.Split(tool(t, project, "go", "env", "GOROOT", "GOMODCACHE", "GOCACHE", "GOTOOLDIR"), "\n")
	goRoot, modules, cache := env[0], env[1], env[2]
	paths := []string{project, "/etc/ssl/certs/ca-certificates.crt"}
	for _, part := range []string{"bin/go", "go.env", "VERSION", "pkg/include", "src/go.mod", "src/vendor/modules.txt"} {
		paths = append(paths, filepath.Join(goRoot, part))
	}
	for _, name := range []string{"asm", "compile", "link"} {
		paths = append(paths, filepath.Join(env[3], name))
	}
	compiled := map[string]bool{}
	packages := json.NewDecoder(strings.NewReader(tool(t, project, "go", "list", "-json", "-export", "-deps", "./cmd/coalswarm", "./scripts/as-owner")))
	for packages.More() {
		var p listedPackage
		if err := packages.Decode(&p); err != nil {
			t.Fatal(err)
		}
		paths, compiled[strings.TrimSuffix(filepath.Base(p.Export), "-d")] = append(paths, p.files()...), true
	}
	// An entry of the cache is a line that names its output.
	entries, _ := filepath.Glob(filepath.Join(cache, "*", "*-a"))
	for _, path := range entries {
		entry, _ := os.ReadFile(path) // another build may have trimmed it
		if fields := strings.Fields(string(entry)); len(fields) > 2 && compiled[fields[2]] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	importImage(t, tag, root, slices.Compact(paths), "ENV PATH="+goRoot+"/bin GOROOT="+goRoot+" GOMODCACHE="+modules+" GOCACHE="+cache+
		" GOTMPDIR="+cache+" GOPROXY=off GOTOOLCHAIN=local")
}

// listedPackage is a package as `go list` describes it.
type listedPackage struct {
	Dir, Export                                    string
	GoFiles, SFiles, HFiles, SysoFiles, EmbedFiles []string
	Module                                         struct {
		Main  bool
		GoMod string
	}
}

// files are the few that a build reads, since Docker takes time for each.
func (p listedPackage) files() (paths []string) {
	if p.Export != "" {
		paths = append(paths, p.Export)
	}
	if p.Module.Main {
		return paths // its source must come through .dockerignore
	}
	for _, name := range slices.Concat(p.GoFiles, p.SFiles, p.HFiles, p.SysoFiles, p.EmbedFiles) {
		paths = append(paths, filepath.Join(p.Dir, name))
	}
	if stem, downloaded := strings.CutSuffix(p.Module.GoMod, ".mod"); downloaded {
		paths = append(paths, p.Module.GoMod, stem+".ziphash")
	}
	return paths
}

// importImage makes an image of a folder, and of some paths of this machine.
func importImage(t *testing.T, tag, root string, paths []string, instruction string) {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "image.tar")
	tool(t, root, "tar", "--create", "--file", archive, ".")
	tool(t, "/", "tar", "--append", "--dereference", "--no-recursion", "--file", archive, "--files-from", writeFile(t, "paths", strings.Join(paths, "\n")))
	tool(t, "", "docker", "import", "--change", "LABEL "+standInLabel+"=true", "--change", instruction, archive, tag)
}

// composeCommand is Compose in either of its forms. It needs a Docker daemon on Linux.
func composeCommand(t *testing.T) []string {
	t.Helper()
	if err := exec.Command(testenv.Program(t, "docker"), "info").Run(); err != nil {
		testenv.Unavailable(t, err)
	}
	if exec.Command("docker", "compose", "version").Run() == nil {
		return []string{"docker", "compose"}
	}
	return []string{testenv.Program(t, "docker-compose")}
}
