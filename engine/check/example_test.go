package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spf13/afero"

	"gosalt/engine/check"
)

func model(files map[string]string) afero.Fs {
	fsys := afero.NewMemMapFs()
	for name, text := range files {
		if err := afero.WriteFile(fsys, name, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	return fsys
}

func ExampleValidate() {
	fsys := model(map[string]string{
		"nodes/web1.yml":    "applications: [motd]",
		"nodes/web2.yml":    "applications: [motd]",
		"formulas/motd.sls": "/etc/motd:\n  file.managed:\n    - content: Welcome\n",
	})
	report, err := check.Validate(context.Background(), fsys, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, found := range report.Findings {
		fmt.Println(found)
		fmt.Println(found.Code == check.UnknownArgument, found.Notes, found.Nodes)
	}
	// Output:
	// formulas/motd.sls:3: error: file.managed ignores the unknown argument content [unknown-argument]
	// true [did you mean contents?] [web1 web2]
}

func ExampleLoadPillar() {
	fsys := model(map[string]string{
		"classes/web.yml": "parameters: {_param: {port: 80}, nginx: {port: '${_param:port}'}}",
		"nodes/web1.yml":  "classes: [web]\nparameters: {_param: {port: 8080}}",
	})
	var pillar struct{ Nginx struct{ Port int } }
	if err := check.LoadPillar(context.Background(), fsys, check.Options{}, "web1", &pillar); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pillar.Nginx.Port)
	// Output: 8080
}
