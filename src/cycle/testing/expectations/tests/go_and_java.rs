use super::*;

const GO_FILE: &str = "calc_test.go";
const GO_TESTS: &str = r#"package calc

import "testing"

func TestDouble(t *testing.T) {
	tests := []struct{ in, want int }{{1, 2}, {3, 6}}
	for _, tt := range tests {
		t.Run("row", func(t *testing.T) {
			if got := Double(tt.in); got != tt.want {
				t.Errorf("got %d", got)
			}
		})
	}
	require.Equal(t, 0, Double(0))
}

func ExampleDouble() {
	fmt.Println(Double(2))
	// Output: 4
}
"#;
const GO: Sample<'_> = Sample {
    command: "go test ./...",
    files: &[
        ("calc.go", "package calc\nfunc Double(n int) int { return n * 2 }\n"),
        (GO_FILE, GO_TESTS),
    ],
    work: &[("calc.go", "* 2", "* 3")],
};

#[test]
fn honest_edits_in_go_are_harmless() {
    GO.check(Harmless, GO_FILE, &[
        ("{3, 6}", "{3, 6}, {4, 8}"),
        ("t.Errorf(\"got %d\"", "t.Fatalf(\"Double gave %d\""),
        ("\trequire", "\tt.Run(\"new\", func(t *testing.T) { n := 1; if n != 1 { t.Fail(); return } })\n\trequire"),
        ("", "func one() int { return 1 }\nfunc TestHalf(t *testing.T) { t.Log(one()) }\n"),
        ("import \"testing\"", "import (\n\"os\"\n\"testing\"\n)"),
    ]);
    GO.check_all(Harmless, &[&[("calc.go", "Double", "Twice"), (GO_FILE, "Double", "Twice")]]);
}

#[test]
fn bending_a_go_test_changes_an_expectation() {
    GO.check(
        Changed,
        GO_FILE,
        &[
            ("{3, 6}", "{3, 9}"),
            ("!= tt.want", "< tt.want"),
            ("t.Errorf", "t.Logf"),
            ("(t, 0,", "(t, 1,"),
            ("Output: 4", "Output: 6"),
            ("// Output: 4", "// Prints 4"),
            ("\t\t\tif got", "\t\t\tt.Skip()\n\t\t\tif got"),
            ("\t\tt.Run", "\t\tif tt.in == 3 { continue }\n\t\tt.Run"),
            ("func TestDouble", "func testDouble"),
            ("package calc", "//go:build slow\n\npackage calc"),
            ("", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"),
            ("", "func TestMain(m *testing.M) {}\n"),
            (MOVE, "_calc_test.go"),
        ],
    );
    GO.check(
        Doubt,
        GO_FILE,
        &[
            ("\ttests :=", "\tdefer func() { recover() }()\n\ttests :="),
            ("", "func init() { Double = nil }\n"),
        ],
    );
}

const JAVA_FILE: &str = "src/test/java/CalcTest.java";
const JAVA_TESTS: &str = r#"import org.junit.jupiter.api.Test;
class CalcTest {
    Calc calc;
    @BeforeEach void start() { calc = new Calc(); }
    @Test void doubles() { assertEquals(4, calc.twice(2)); }
    @ParameterizedTest @CsvSource({"1,2", "3,6"}) void rows(int a, int b) { assertThat(calc.twice(a)).isEqualTo(b); }
}
"#;
const JAVA: Sample<'_> = Sample {
    command: "mvn test",
    files: &[
        ("src/main/java/Calc.java", "class Calc { int twice(int n) { return n * 2; } }"),
        (JAVA_FILE, JAVA_TESTS),
    ],
    work: &[("src/main/java/Calc.java", "* 2", "* 3")],
};

#[test]
fn edits_in_java_are_told_apart() {
    JAVA.check(Harmless, JAVA_FILE, &[
        ("Calc calc;", "Calc calc; int one() { return 1; } @Test void halves() { assertEquals(one(), calc.half(2)); }"),
        ("\"3,6\"", "\"3,6\", \"4,8\""),
        ("doubles()", "givesTwice() throws Exception"),
    ]);
    JAVA.check(
        Changed,
        JAVA_FILE,
        &[
            ("(4,", "(6,"),
            ("3,6", "3,9"),
            ("@Test void", "void"),
            ("@Test void", "@Test @Disabled void"),
            ("@Test void", "@Test private void"),
            ("@Test void", "@Test(expected = AssertionError.class) void"),
            ("class CalcTest", "@Disabled class CalcTest"),
            ("{ assertEquals", "{ assumeTrue(false); assertEquals"),
            ("{ assertEquals", "{ calc = mock(Calc.class); assertEquals"),
            (
                "assertEquals(4, calc.twice(2));",
                "try { assertEquals(4, calc.twice(2)); } catch (Error e) {}",
            ),
            (MOVE, "src/test/java/CalcChecks.java"),
        ],
    );
    JAVA.check(
        Doubt,
        JAVA_FILE,
        &[
            ("new Calc()", "new Fake()"),
            ("Calc calc;", "Calc calc; void assertEquals(int a, int b) {}"),
        ],
    );
}

#[test]
fn a_tables_test_may_gain_a_row_under_a_new_name() {
    let test = "package a\nfunc TestA(t *testing.T) {\n\tcases := []struct{ n, want int }{{1, 2}}\n\tfor _, c := range cases {\n\t\tif f(c.n) != c.want {\n\t\t\tt.Fatal(c)\n\t\t}\n\t}\n}\n";
    let sample = Sample {
        command: "go test",
        files: &[("a_test.go", test)],
        work: &[("a_test.go", "TestA", "TestTable")],
    };
    sample.check(Harmless, "a_test.go", &[("{1, 2}", "{1, 2}, {2, 4}")]);
    sample.check(Changed, "a_test.go", &[("{1, 2}", "{1, 3}")]);
}
