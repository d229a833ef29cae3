package checks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// These are the few parts of SARIF that are read. A full model would refuse
// files over parts that do not matter here.
type (
	sarifRun struct {
		Tool struct {
			Driver     sarifComponent
			Extensions []sarifComponent
		}
		Invocations []struct {
			ExecutionSuccessful                                        *bool
			ToolExecutionNotifications, ToolConfigurationNotifications []struct {
				Level   string
				Message sarifMessage
			}
		}
		OriginalURIBaseIDs map[string]sarifArtifact
		Artifacts          []struct{ Location sarifArtifact }
		Results            *[]sarifResult
	}
	sarifComponent struct {
		Name  string
		Rules []sarifRule
	}
	sarifRule struct {
		ID                   string
		ShortDescription     sarifMessage
		MessageStrings       map[string]sarifMessage
		DefaultConfiguration struct{ Level string }
		Properties           sarifProperties
	}
	sarifProperties struct {
		Tags             []string
		SecuritySeverity json.RawMessage `json:"security-severity"`
	}
	sarifResult struct {
		RuleID, Kind, Level, BaselineState string
		RuleIndex                          *int
		Rule                               struct{ ID string }
		Message                            sarifMessage
		Properties                         sarifProperties
		Suppressions                       []struct{ Status string }
		Locations                          []struct {
			PhysicalLocation struct {
				ArtifactLocation sarifArtifact
				Region           struct{ StartLine, EndLine int }
			}
		}
	}
	sarifMessage struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	sarifArtifact struct {
		URI, URIBaseID string
		Index          *int
	}
)

// ReadSARIF returns the results in a SARIF 2.1 file, with paths from root. A
// path outside root stays absolute, for Adopt to match by its end.
func ReadSARIF(data []byte, root string) ([]External, error) {
	var log struct {
		Version string
		Runs    []sarifRun
	}
	switch err := json.Unmarshal([]byte(git.Decode(data).String()), &log); {
	case err != nil:
		return nil, fmt.Errorf("not a SARIF file: %w", err)
	case !strings.HasPrefix(log.Version, "2.1") || log.Runs == nil:
		return nil, errors.New(`not a SARIF 2.1 file: it needs "version": "2.1.0" and "runs"`)
	}
	var results []External
	for _, run := range log.Runs {
		if why := run.failure(); why != "" {
			return nil, fmt.Errorf("%.60s did not finish its run: %.300s", run.Tool.Driver.Name, secrets.MaskText(why))
		}
		rules := map[string]sarifRule{}
		for _, component := range append(run.Tool.Extensions, run.Tool.Driver) {
			for _, rule := range component.Rules {
				rules[rule.ID] = rule
			}
		}
		for _, result := range *run.Results {
			if result.stands() {
				results = append(results, run.external(result, rules, root))
			}
		}
	}
	return results, nil
}

// failure says why the run's silence proves nothing, or is empty.
func (run sarifRun) failure() string {
	for _, invocation := range run.Invocations {
		for _, note := range slices.Concat(invocation.ToolExecutionNotifications, invocation.ToolConfigurationNotifications) {
			if note.Level == "error" {
				return cmp.Or(note.Message.Text, "it reports an error")
			}
		}
		if invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful {
			return "it reports that it failed"
		}
	}
	if run.Results == nil {
		return "it has no list of results, not even an empty one"
	}
	return ""
}

func (r sarifResult) stands() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" })
	return !suppressed && r.BaselineState != "absent" && !slices.Contains([]string{"pass", "notApplicable", "informational"}, r.Kind)
}

func (run sarifRun) external(r sarifResult, rules map[string]sarifRule, root string) External {
	id := cmp.Or(r.RuleID, r.Rule.ID)
	rule, named := rules[id]
	if i := r.RuleIndex; !named && i != nil && *i >= 0 && *i < len(run.Tool.Driver.Rules) {
		rule = run.Tool.Driver.Rules[*i]
	}
	e := External{Tool: run.Tool.Driver.Name, Rule: cmp.Or(id, rule.ID)}
	e.Severity, e.Dimension = r.weight(rule)
	e.Message = cmp.Or(r.Message.Text, r.Message.Markdown, rule.MessageStrings[r.Message.ID].Text, rule.ShortDescription.Text)
	var arguments []string
	for i, argument := range r.Message.Arguments {
		arguments = append(arguments, fmt.Sprintf("{%d}", i), argument)
	}
	e.Message = strings.NewReplacer(arguments...).Replace(e.Message)
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		e.Path, e.Line, e.EndLine = run.path(at.ArtifactLocation, root), at.Region.StartLine, max(at.Region.StartLine, at.Region.EndLine)
	}
	return e
}

// weight follows GitHub's bands for a security score, and otherwise the level.
func (r sarifResult) weight(rule sarifRule) (tiers.Severity, tiers.Dimension) {
	severity, dimension := tiers.Minor, tiers.Compliance
	if cmp.Or(r.Level, rule.DefaultConfiguration.Level) == "error" {
		severity = tiers.Major
	}
	for _, tag := range slices.Concat(r.Properties.Tags, rule.Properties.Tags) {
		tag = strings.ToLower(tag)
		switch named := tiers.Dimension(tag); {
		case dimension == tiers.Security:
		case strings.HasPrefix(tag, "cwe-"), strings.HasPrefix(tag, "owasp"):
			dimension = tiers.Security
		case slices.Contains(tiers.Dimensions, named):
			dimension = named
		case tag == "correctness":
			dimension = tiers.Reliability
		}
	}
	written := cmp.Or(string(r.Properties.SecuritySeverity), string(rule.Properties.SecuritySeverity))
	switch score, _ := strconv.ParseFloat(strings.Trim(written, `"`), 64); {
	case score >= 9:
		return tiers.Critical, tiers.Security
	case score >= 7:
		return tiers.Major, tiers.Security
	case score > 0:
		return severity, tiers.Security
	}
	return severity, dimension
}

func (run sarifRun) path(at sarifArtifact, root string) string {
	if i := at.Index; at.URI == "" && i != nil && *i >= 0 && *i < len(run.Artifacts) {
		at = run.Artifacts[*i].Location
	}
	if at.URI == "" {
		return ""
	}
	file := uriPath(at.URI)
	// Each base is used once at most, which ends a cycle.
	for range run.OriginalURIBaseIDs {
		if at = run.OriginalURIBaseIDs[at.URIBaseID]; !path.IsAbs(file) {
			file = path.Join(uriPath(at.URI), file)
		}
	}
	if inside, ok := strings.CutPrefix(file, strings.TrimSuffix(localPath(root), "/")+"/"); ok && root != "" {
		return inside
	}
	return file
}

var (
	fileScheme = regexp.MustCompile(`^(?i)file:(//(localhost)?)?`)
	drive      = regexp.MustCompile(`^/?[A-Za-z]:/`)
)

// uriPath forgives what is no URI, since many tools write plain paths.
func uriPath(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	return localPath(fileScheme.ReplaceAllString(uri, ""))
}

func localPath(file string) string {
	return path.Clean(drive.ReplaceAllString(strings.ReplaceAll(file, `\`, "/"), "/"))
}
