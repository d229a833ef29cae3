package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/tiergate/tiergate/app/setup"
	"github.com/tiergate/tiergate/templates"
)

type setupCmd struct {
	Org        string `placeholder:"LOGIN" help:"The organisation that is to own the App. Default: your personal account."`
	Name       string `placeholder:"NAME" help:"The App's name, which no other App may have."`
	WebhookURL string `placeholder:"URL" help:"Where GitHub reaches the server."`
	Port       uint16 `placeholder:"PORT" help:"The page's port on 127.0.0.1. Default: any free one."`
	NoBrowser  bool   `help:"Only print the page's address."`
	Replace    bool   `help:"Register another App even if credentials exist. The old file is kept under a new name."`

	appPlace `embed:""`
}

func (setupCmd) Help() string {
	return `Opens a page on this machine that registers the App through GitHub's manifest flow. The credentials go to a file that only you can read, which serve and doctor then use. What the flags leave out, the page asks for.

Examples:

	tiergate setup
	tiergate setup --org acme --webhook-url https://tiergate.example.com/webhook
	tiergate setup --github-api-url https://github.example.com/api/v3`
}

func (c setupCmd) Run(ctx context.Context) error {
	path, err := c.credentialsPath()
	if err != nil {
		return fmt.Errorf("%w; pass --credentials-file", err)
	}
	flow, err := setup.Listen(setup.Options{
		APIURL: cmp.Or(c.APIURL, publicAPI), Path: path, Replace: c.Replace, Port: int(c.Port),
		Choices: templates.AppChoices{Name: c.Name, Org: c.Org, Webhook: c.WebhookURL},
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Open this page in a browser that is signed in to GitHub:\n\n  %s\n\n", flow.URL())
	if !c.NoBrowser && isTerminal(os.Stderr) {
		go browse(flow.URL())
	}
	registered, err := flow.Wait(ctx)
	if err == nil {
		_, err = fmt.Print(pen().Registered(registered))
	}
	return err
}

// browse may fail in silence, since the address is printed too.
func browse(address string) {
	opener := []string{"xdg-open"}
	switch runtime.GOOS {
	case "darwin":
		opener = []string{"open"}
	case "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	_ = exec.Command(opener[0], append(opener[1:], address)...).Run()
}
