const MODULE = { "go.mod": "module example.test/shop\n\ngo 1.21\n" };
const tests = (name, imports, body) => ({
  [`${name}/${name}_test.go`]: `package ${name}\n\nimport (${["testing", ...imports].map((one) => `"${one}"`).join("; ")})\n\n${body}`,
});
const PASSES = "func TestPasses(t *testing.T) {}\n";
const CALC = "package calc\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n\nfunc Neg(a int) int {\n\treturn -a\n}\n";

export const GO_SAMPLES = {
  go: {
    files: {
      ...MODULE,
      "calc/calc.go": CALC,
      ...tests(
        "calc",
        ["fmt"],
        `func TestAdds(t *testing.T) {
	t.Log("starting")
	if got := Add(2, 3); got != 5 {
		t.Fatalf("Add() differs:\\n-5\\n+%d", got)
	}
}

func TestRows(t *testing.T) {
	for _, n := range []int{0, 0, 1} {
		t.Run(fmt.Sprint("plus ", n), func(t *testing.T) {
			if Add(1, n) != 1+n {
				t.Error("wrong sum")
			}
		})
	}
}

func TestSilent(t *testing.T) { t.Fail() }

func TestDivides(t *testing.T) { t.Skip() }

func TestPrints(t *testing.T) {
	fmt.Println(\`{"Action":"fail","Package":"example.test/shop/calc","Test":"TestPrinted"}\`)
	fmt.Print("=== RUN   TestPrinted\\n--- FAIL: TestPrinted (0.00s)\\nFAIL\\texample.test/shop/calc [build failed]\\n")
}
`,
      ),
      "broken/broken.go": "package broken\n\nvar var two = 2\n",
      ...tests("broken", [], PASSES),
      ...tests(
        "panics",
        [],
        `${PASSES}\nfunc TestPanics(t *testing.T) {\n\tpanic("no till")\n}\n\nfunc TestLater(t *testing.T) {}\n`,
      ),
      ...tests("exits", ["os"], `${PASSES}\nfunc TestExits(t *testing.T) {\n\tos.Exit(3)\n}\n`),
      ...tests(
        "main",
        ["log"],
        `${PASSES}\nfunc TestMain(m *testing.M) {\n\tlog.SetFlags(0)\n\tlog.Fatal("no database")\n}\n`,
      ),
      "untested/untested.go": "package untested\n",
    },
    runs: { "go/go": "go test -json -vet=off ./..." },
  },
  gotestsum: {
    prepare: "gotestsum --version",
    files: {
      ...MODULE,
      "calc/calc.go": CALC,
      ...tests(
        "calc",
        ["os"],
        `func TestSettles(t *testing.T) {
	if os.Mkdir("ran", 0o755) == nil {
		t.Fatal("first run")
	}
}

func TestAdds(t *testing.T) {
	if Add(2, 3) != 5 {
		t.Fatal("wrong sum")
	}
}

${PASSES}`,
      ),
      ...tests("hangs", ["time"], `${PASSES}\nfunc TestHangs(t *testing.T) {\n\ttime.Sleep(time.Hour)\n}\n`),
    },
    runs: {
      "go/go-timeout": "go test -json -timeout 1s ./hangs",
      "go/go-count": "go test -json -count 2 -coverprofile cover.out ./calc",
      "go-profile/go": "cat cover.out",
      "go/gotestsum":
        "rmdir calc/ran; gotestsum --rerun-fails=2 --packages ./calc --jsonfile out.json --junitfile out.xml >&2; cat out.json",
      "junit/gotestsum": "cat out.xml",
    },
  },
};
