// Determinism reports the constructs that would keep a simulated run from replaying. Give it the
// packages that run inside the simulator:
//
//	go run ./cmd/determinism ./core/... ./sim/... ./scenarios/workload/...
//
// It leaves out tests and generated code. A line after a comment that begins with
// "//determinism:allow" and gives a reason is not reported.
package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/singlechecker"
	"golang.org/x/tools/go/types/typeutil"
)

var analyzer = &analysis.Analyzer{Name: "determinism", Doc: "reports what would keep a simulated run from replaying", Run: run}

func main() { singlechecker.Main(analyzer) }

// refusedImports maps a package, with those under it, to what is used in its place.
var refusedImports = map[string]string{
	"sync": "env.Signal; a domain's tasks need no locks", "os": "env.Disk and env.Processes", "syscall": "env", "net": "env.Network",
	"crypto/rand": "env.Rand", "hash/maphash": "a hash with a fixed seed", "weak": "ordinary pointers", "golang.org/x/sync": "env.Parallel",
}

// refusedFunctions maps a package to its functions that bring in the outside world.
var refusedFunctions = map[string][]string{
	"time":    {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "Local"},
	"context": {"WithTimeout", "WithTimeoutCause", "WithDeadline", "WithDeadlineCause", "AfterFunc"},
	"runtime": {"SetFinalizer", "AddCleanup", "NumCPU", "GOMAXPROCS", "Gosched"},
}

type checker struct {
	*analysis.Pass
	allowed []int             // lines
	sorted  map[ast.Expr]bool // iterators that are sorted at once
}

func run(pass *analysis.Pass) (any, error) {
	for _, file := range pass.Files {
		name := pass.Fset.File(file.Pos()).Name()
		if ast.IsGenerated(file) || strings.HasSuffix(name, "_test.go") || !strings.HasSuffix(name, ".go") {
			continue
		}
		c := &checker{Pass: pass, sorted: map[ast.Expr]bool{}}
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if reason, ok := strings.CutPrefix(comment.Text, "//determinism:allow "); ok && strings.TrimSpace(reason) != "" {
					c.allowed = append(c.allowed, pass.Fset.Position(comment.End()).Line+1)
				}
			}
		}
		ast.Inspect(file, c.visit)
	}
	return nil, nil
}

func (c *checker) refuse(node ast.Node, what, instead string) {
	if !slices.Contains(c.allowed, c.Fset.Position(node.Pos()).Line) {
		c.Reportf(node.Pos(), "%s does not replay; use %s", what, instead)
	}
}

func (c *checker) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.ImportSpec:
		c.checkImport(n)
	case *ast.GoStmt:
		c.refuse(n, "a goroutine", "env.Tasks")
	case *ast.SelectStmt, *ast.ChanType, *ast.SendStmt:
		c.refuse(n, "a channel", "env.Queue or env.Signal")
	case *ast.UnaryExpr:
		switch n.Op {
		case token.ARROW:
			c.refuse(n, "a channel", "env.Queue or env.Signal")
		case token.AND:
			c.checkWrite(n.X)
		}
	case *ast.RangeStmt:
		if isMap(c.TypesInfo.TypeOf(n.X)) {
			c.refuse(n, "a map's own order", "env.Sorted")
		}
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			c.checkWrite(target)
		}
	case *ast.IncDecStmt:
		c.checkWrite(n.X)
	case *ast.CallExpr:
		c.checkCall(n)
	case *ast.SelectorExpr:
		c.checkUse(n)
	}
	return true
}

func (c *checker) checkImport(spec *ast.ImportSpec) {
	path, _ := strconv.Unquote(spec.Path.Value) // it has been parsed
	for refused, instead := range refusedImports {
		if (path == refused || strings.HasPrefix(path, refused+"/")) && path != "net/url" { // which only handles text
			c.refuse(spec, "package "+path, instead)
		}
	}
}

// isMap also sees through a type parameter that only maps satisfy.
func isMap(t types.Type) bool {
	if t == nil {
		return false
	}
	switch under := t.Underlying().(type) {
	case *types.Map:
		return true
	case *types.Interface:
		return under.NumEmbeddeds() == 1 && isMap(under.EmbeddedType(0))
	case *types.Union:
		return isMap(under.Term(0).Type())
	}
	return false
}

func (c *checker) checkUse(selector *ast.SelectorExpr) {
	object := c.TypesInfo.Uses[selector.Sel]
	if object == nil || object.Pkg() == nil {
		return
	}
	path, name := object.Pkg().Path(), object.Name()
	function, _ := object.(*types.Func)
	switch {
	case function != nil && function.Signature().Recv() != nil:
		if _, changes := function.Signature().Recv().Type().(*types.Pointer); changes {
			c.checkWrite(selector.X)
		}
		if path == "time" && name == "Local" || path == "reflect" && (name == "MapRange" || name == "MapKeys") {
			c.refuse(selector, name, "UTC, or sorted keys")
		}
	case slices.Contains(refusedFunctions[path], name):
		c.refuse(selector, path+"."+name, "env")
	case function != nil && strings.HasPrefix(path, "math/rand") && !strings.HasPrefix(name, "New"):
		c.refuse(selector, "global randomness", "env.Rand")
	}
}

func (c *checker) checkCall(call *ast.CallExpr) {
	callee := typeutil.Callee(c.TypesInfo, call)
	if callee == nil || len(call.Args) == 0 {
		return
	}
	name := callee.Name()
	if callee.Pkg() != nil {
		name = callee.Pkg().Path() + "." + name
	}
	switch name {
	case "slices.Sorted":
		c.sorted[call.Args[0]] = true
	case "maps.Keys", "maps.Values", "maps.All":
		if !c.sorted[call] {
			c.refuse(call, "a map's own order", "env.Sorted")
		}
	case "delete", "clear", "copy", "slices.Sort", "slices.SortFunc", "slices.Reverse", "maps.Copy":
		c.checkWrite(call.Args[0])
	}
}

// checkWrite refuses a change to a package's variable, which every node and every run would share.
func (c *checker) checkWrite(target ast.Expr) {
	switch t := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		c.checkWrite(t.X)
	case *ast.SliceExpr:
		c.checkWrite(t.X)
	case *ast.StarExpr:
		c.checkWrite(t.X)
	case *ast.SelectorExpr:
		c.checkWrite(t.X)
		c.checkWrite(t.Sel)
	case *ast.Ident:
		if v, ok := c.TypesInfo.Uses[t].(*types.Var); ok && v.Pkg() != nil && v.Parent() == v.Pkg().Scope() {
			c.refuse(t, "changing the package variable "+t.Name, "a field of the daemon")
		}
	}
}
