package lsp

import "github.com/sourcegraph/jsonrpc2"

// These are the parts of the protocol's messages that the server uses, under the specification's names.

// The kinds of completion item, the severities, and the codes of errors that JSON-RPC lacks.
const (
	functionItem  = 3
	fieldItem     = 5
	classItem     = 7
	moduleItem    = 9
	fileItem      = 17
	referenceItem = 18

	severityError   = 1
	severityWarning = 2

	codeCancelled       = -32800
	codeContentModified = -32801
	codeRequestFailed   = -32803
)

const capabilities = `{"capabilities": {
	"textDocumentSync": {"openClose": true, "change": 1, "save": {}},
	"hoverProvider": true, "definitionProvider": true, "referencesProvider": true,
	"completionProvider": {"triggerCharacters": [":", ".", "{", "/", "'", "\""]},
	"codeActionProvider": {"codeActionKinds": ["quickfix"]},
	"renameProvider": {"prepareProvider": true}
}, "serverInfo": {"name": "gosalt"}}`

const watchFiles = `{"registrations": [
	{"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": {"watchers": [{"globPattern": "**/*"}]}}
]}`

// message has the parameters of all requests and notifications.
type message struct {
	RootURI          string
	WorkspaceFolders []identifier
	Capabilities     struct {
		Workspace struct {
			DidChangeWatchedFiles struct{ DynamicRegistration bool }
		}
	}
	TextDocument   struct{ URI, Text string }
	ContentChanges []struct{ Text string }
	Changes        []identifier
	Position       position
	Range          textRange
	Context        struct{ IncludeDeclaration bool }
	NewName        string
	ID             jsonrpc2.ID
}

type identifier struct{ URI string }

// position counts from 0, and its characters in UTF-16.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

type publishDiagnostics struct {
	URI         string       `json:"uri"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type hover struct {
	Contents markup    `json:"contents"`
	Range    textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type workspaceEdit struct {
	Changes map[string][]textEdit `json:"changes"`
}

type codeAction struct {
	Title       string        `json:"title"`
	Kind        string        `json:"kind"`
	Diagnostics []diagnostic  `json:"diagnostics"`
	IsPreferred bool          `json:"isPreferred"`
	Edit        workspaceEdit `json:"edit"`
}

type completionItem struct {
	Label         string   `json:"label"`
	Kind          int      `json:"kind"`
	Documentation string   `json:"documentation,omitempty"`
	TextEdit      textEdit `json:"textEdit"`
}

type showMessage struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}
