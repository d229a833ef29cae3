package checks_test

import "testing"

func TestPythonImports(t *testing.T) {
	policy := `checks:
  - id: layers
    imports: {from: "svc/src/app/domain/**", deny: "svc/src/app/api/**", allow: "**/errors.py", deny_packages: django}
    ignore_types: true`
	tree := files{
		"svc/pyproject.toml": "", "svc/src/app/__init__.py": "", "svc/src/app/api/__init__.py": "", "svc/src/app/api/views.py": "",
		"svc/src/app/api/errors.py": "", "svc/src/app/domain/__init__.py": "",
	}
	expectMarked(t, policy, tree, files{"svc/src/app/domain/B.PY": "import app.api.views as BAD", "svc/src/app/domain/a.py": `import os, app.api.views as BAD
from app import api  # BAD
from ..api import (  # BAD
    views,
)
from .. import domain
from app.api import errors
import api
from app.api.generated import BAD
# import app.api
"import app.api"
from django.db import BAD
if TYPE_CHECKING:
    from app.api import views
def f():
    x = 1; import app.api  # BAD
    importlib.import_module("app.api.views")  # BAD
    raise Error() from api
`})
}

func TestScriptImports(t *testing.T) {
	tree := files{
		"tsconfig.base.json":           `{"compilerOptions": {/* aliases */ "paths": {"~/*": ["./web/src/*"],},}}`,
		"web/tsconfig.json":            `{"extends": ["../tsconfig.base", "./tsconfig.json"]}`,
		"web/package.json":             `{"name": "web", "imports": {"#api/*": "./src/api/*.js"}}`,
		"web/src/api/index.ts":         "",
		"web/src/api/users.ts":         "",
		"packages/db/package.json":     `{"name": "@acme/db", "exports": {".": {"import": "./dist/esm/index.js"}, "./raw": "./dist/inner/sql.js"}}`,
		"packages/db/src/index.ts":     "",
		"packages/db/src/inner/sql.ts": "",
	}
	policy := `checks: [{id: c, ignore_types: true, imports: {from: web/src/domain, deny: [web/src/api, packages/db/src/inner], deny_packages: fs}}]`
	expectMarked(t, policy, tree, files{"web/src/domain/a.ts": `import BAD from "../api/users.js";
import {
  a,
} from '~/api' // BAD
export * from "#api/users"; // BAD
import "@acme/db/raw"; // BAD
import db from "@acme/db";
import type { A } from "../api";
import { type B, type C } from "../api";
import { type D, BAD } from "../api";
const x = await import(/* BAD */ "../api/missing");
const y = require("node:fs/promises"); // BAD
// import z from "../api";
const s = "import z from '../api'", t = Array.from("../api");
import api from "api";
`})
}

func TestGoImports(t *testing.T) {
	tree := files{"svc/go.mod": "module example.com/svc\n", "svc/api/api.go": "package api\n", "svc/apiary/a.go": "package apiary\n"}
	expectMarked(t, `checks: [{id: c, layers: [svc/api, svc/domain]}]`, tree, files{
		"svc/domain/a.go": "package domain\nimport (\n\"fmt\"\nBAD \"example.com/svc/api\"\n\"example.com/svc/apiary\"\n\"other.com/svc/api\"\n)\nvar s = \"example.com/svc/api\"",
		"svc/api/b.go":    "package api\nimport \"example.com/svc/domain\"\n",
	})
}

func TestOldImportsAreDebt(t *testing.T) {
	const uses, body = "import { a } from '../api/a';\n", "export const one = 1;\nexport const two = 2;\nexport const three = 3;\n"
	was := files{"api/a.ts": "export const a = 'a';\n", "api/b.ts": "b\n", "core/x.ts": uses + body}
	tell(t, `checks: [{id: c, layers: [api, core, [base, lib]]}]`, []story{
		{"another name from the same module", was, files{"core/x.ts": "import { a, z } from '../api/a';\n" + body}, nil},
		{"moved within its layer", was, files{"core/x.ts": gone, "core/sub/x.ts": "import { a } from '../../api/a';\n" + body}, nil},
		{"its target renamed", was, files{"api/a.ts": gone, "api/c.ts": was["api/a.ts"], "core/x.ts": "import { a } from '../api/c';\n" + body}, nil},
		{"moved into another layer", was, files{"core/x.ts": gone, "base/x.ts": uses + body}, at("base/x.ts:1")},
		{"pointed at another module", was, files{"core/x.ts": "import { a } from '../api/b';\n" + body}, at("core/x.ts:1")},
		{"copied", was, files{"core/y.ts": uses}, at("core/y.ts:1")},
		{"downward and sideways", was, files{"api/b.ts": "import '../core/x';\n", "lib/y.ts": "import '../base/z';\n"}, nil},
	})
}
