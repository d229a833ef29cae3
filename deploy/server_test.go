package deploy_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheChart(t *testing.T) {
	t.Parallel()
	const chart, image = "helm/tiergate", "--set=image=registry.example.com/tiergate:1"
	succeeds(t, tool(t, "helm", "lint", "--strict", chart, image))
	plain := succeeds(t, tool(t, "helm", "template", "shop", chart, image))
	contains(t, plain, "replicas: 2", "value: all}", "path: /readyz", "kind: PodDisruptionBudget", "noeviction", "@shop-tiergate-redis:6379")

	values := write(t, t.TempDir(), "values.yml",
		"workerReplicas: 3\nredis: {enabled: false}\ningress: {host: gate.example.com, tlsSecretName: tls}\nsettings: {TIERGATE_DAILY_TOKENS: 50000000}\n")
	succeeds(t, tool(t, "helm", "lint", "--strict", chart, image, "-f", values))
	split := succeeds(t, tool(t, "helm", "template", "shop", chart, image, "-f", values))
	contains(t, split, "replicas: 3", "value: webhook}", "value: worker}", "key: REDIS_URL}", `value: "50000000"`, "path: /webhook")
	if strings.Count(split, "key: OPENAI_API_KEY") != 1 || strings.Contains(split, "StatefulSet") {
		t.Fatalf("want the model's key on the workers alone, and no Redis:\n%s", split)
	}

	contains(t, plain, `TIERGATE_ADMIN_LISTEN, value: "127.0.0.1:8081"`, "key: TIERGATE_ADMIN_TOKEN, optional: true}")
	if strings.Contains(plain, "name: metrics") {
		t.Fatalf("want no admin port unless it is asked for:\n%s", plain)
	}
	const expose = "--set=admin.expose=true"
	succeeds(t, tool(t, "helm", "lint", "--strict", chart, image, expose))
	contains(t, succeeds(t, tool(t, "helm", "template", "shop", chart, image, expose)), `value: ":8081"`, "{name: metrics, containerPort: 8081}",
		"name: shop-tiergate-admin", "key: TIERGATE_ADMIN_TOKEN, optional: false}", "key: TIERGATE_METRICS_TOKEN, optional: true}")

	fails(t, tool(t, "helm", "template", chart, image, "--set=settings.TIERGATE_ADMIN_TOKEN=x"), "belongs in the Secret")
	fails(t, tool(t, "helm", "template", chart), "image is required")
	fails(t, tool(t, "helm", "template", chart, image, "--set=replica=3"), "replica")
	fails(t, tool(t, "helm", "template", chart, image, "--set=settings.OPENAI_API_KEY=x"), "belongs in the Secret")
}

func TestCompose(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "tiergate.env", read(t, "compose/tiergate.env.example"))
	file := write(t, dir, "compose.yml", read(t, "compose/compose.yml"))
	var config struct {
		Services map[string]struct {
			Command []string
			Ports   []struct {
				HostIP string `json:"host_ip"`
			}
			Volumes []struct{ Type, Target string }
		}
	}
	check(t, json.Unmarshal([]byte(succeeds(t, tool(t, "docker-compose", "-f", file, "config", "--format=json"))), &config))
	redis, server := config.Services["redis"], config.Services["tiergate"]
	contains(t, strings.Join(redis.Command, " "), "--appendonly yes", "--maxmemory-policy noeviction")
	if len(redis.Ports) > 0 || redis.Volumes[0].Type != "volume" || redis.Volumes[0].Target != "/data" || server.Ports[0].HostIP != "127.0.0.1" || server.Ports[1].HostIP != "127.0.0.1" {
		t.Fatalf("want Redis private and on a volume, and the server on loopback: %+v", config)
	}
}

func TestTheSystemdUnit(t *testing.T) {
	t.Parallel()
	// The program must exist, and a mistyped key is only a warning.
	dir := t.TempDir()
	unit := strings.Replace(read(t, "systemd/tiergate.service"), "/usr/local/bin/tiergate", write(t, dir, "tiergate", "#!/bin/sh\n"), 1)
	path := write(t, dir, "tiergate.service", unit)
	check(t, os.Chmod(path, 0o644))
	if out, err := tool(t, "systemd-analyze", "verify", path).CombinedOutput(); err != nil || strings.Contains(string(out), "tiergate") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTheImageIsBuiltFromAllTheCodeWithItsGo(t *testing.T) {
	t.Parallel()
	version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	contains(t, read(t, "Dockerfile"), "golang:"+version+"-")
	sent := read(t, "../.dockerignore")
	check(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".go" && !strings.HasSuffix(path, "_test.go") {
			top, _, _ := strings.Cut(path, "/")
			contains(t, sent, "\n!"+top)
		}
		return err
	}))
}

func TestTheScripts(t *testing.T) {
	t.Parallel()
	fails(t, tool(t, "bash", "release.sh", "1.0", t.TempDir()), "Usage")
	fails(t, tool(t, "bash", "release.sh", "v1.0.0", t.TempDir(), "linux"), "not a target")
	fails(t, tool(t, "bash", "release.sh", "v1.0.0", filepath.Dir(write(t, t.TempDir(), "old.zip", "")), "linux/amd64"), "not empty")
	succeeds(t, tool(t, "shellcheck", "release.sh", "action/install.sh", "action/run.sh"))
}
