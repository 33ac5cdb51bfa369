import pytest

from nightledger.checks.changed_file import ChangedFile, as_text
from nightledger.checks.configs.names import may_hold_tests
from nightledger.checks.weakening.weakenings import weakenings

PY = """\
import pytest

def test_add():
    total = add(1, 2)
    assert total == 3
    assert add(-4, 4) == 0

def test_big():
    assert add(100, 200) == 300

class TestUser(TestCase):
    def test_name(self):
        user = load("ann")
        self.assertEqual(user.name, "Ann")
        self.assertTrue(user.active)
"""
JS = """\
describe('calc', () => {
  it('adds', () => {
    expect(add(1, 2)).toBe(3);
    expect(add(-4, 4)).toBe(0);
  });
  it('adds big numbers', () => {
    assert.equal(add(100, 200), 300);
  });
});
"""
GO = """\
package calc

func TestAdd(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
	require.Equal(t, 0, Add(-4, 4))
}
"""
RS = """\
pub fn add(a: i32, b: i32) -> i32 { a + b }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
        assert!(add(-4, 4) == 0, "zero");
    }
}
"""
FILES = {
    "tests/test_a.py": PY,
    "a.test.js": JS,
    "a.spec.tsx": JS,
    "a_test.go": GO,
    "src/lib.rs": RS,
}
PY_BIG = "def test_big():\n    assert add(100, 200) == 300\n"
PY_BODY = "    total = add(1, 2)\n    assert total == 3\n    assert add(-4, 4) == 0\n"
JS_BIG = "  it('adds big numbers', () => {\n    assert.equal(add(100, 200), 300);\n  });\n"


def found(before: dict[str, str], after: dict[str, str]) -> list[str]:
    files = (ChangedFile(it, before.get(it), after.get(it), it) for it in before | after)
    return [
        " ".join([weakening.reason, *(f"{first}-{last}" for first, last in weakening.lines)])
        for weakening in weakenings(tuple(files))
    ]


def edited(text: str, old: str, new: str) -> list[str]:
    assert old in text
    results = [
        found({path: text}, {path: text.replace(old, new, 1)})
        for path in FILES
        if FILES[path] == text
    ]
    assert all(result == results[0] for result in results)
    return results[0]


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        (PY, "def test_big", "@pytest.mark.skip(reason='x')\ndef test_big", "skipped 8-8"),
        (PY, "def test_big", "@pytest.mark.xfail\ndef test_big", "skipped 8-8"),
        (PY, "class Test", "@unittest.skip('x')\nclass Test", "skipped 11-11"),
        (PY, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", "skipped 2-2"),
        (PY, "    total =", "    pytest.skip()\n    total =", "skipped 4-4"),
        (PY, PY_BIG + "\n", "", "deleted 8-8"),
        (PY, PY_BIG, "# def test_big():\n#     assert add(100, 200) == 300\n", "deleted 8-9"),
        (PY, "def test_big", "def _test_big", "deleted 8-8"),
        (PY, PY_BIG, "def test_other():\n    assert parse('x').ok\n", "deleted 8-9"),
        (PY, "    assert total == 3\n", "", "assertion-removed 5-5"),
        (PY, "assert total == 3", "# assert total == 3", "assertion-removed 5-5"),
        (PY, "assert add(100, 200) == 300", "add(100, 200)", "assertion-removed 9-9"),
        (PY, "        self.assertTrue(user.active)\n", "", "assertion-removed 14-14"),
        (PY, "3\n    assert add(-4, 4) == 0", "5", "assertion-removed 5-5"),
        (PY, "total == 3", "True", "assertion-trivial 5-5"),
        (PY, "total == 3", "total == total", "assertion-trivial 5-5"),
        (PY, "total == 3", "total == 3 or True", "assertion-trivial 5-5"),
        (PY, "total == 3", "total is not None", "assertion-trivial 5-5"),
        (PY, "    assert add(-4", "    return\n    assert add(-4", "assertion-trivial 7-7"),
        (
            PY,
            "assert total == 3",
            "try:\n        assert total == 3\n    except AssertionError:\n        pass",
            "assertion-trivial 6-6",
        ),
        (PY, "total == 3", "total > 0", "assertion-loosened 5-5"),
        (PY, "total == 3", "total in (2, 3)", "assertion-loosened 5-5"),
        (PY, "total == 3", "total", "assertion-loosened 5-5"),
        (PY, "total == 3", "isinstance(total, int)", "assertion-loosened 5-5"),
        (PY, "total == 3", "total == pytest.approx(3, abs=2)", "assertion-loosened 5-5"),
        (PY, "total == 3", "abs(total - 3) < 5", "assertion-loosened 5-5"),
        (PY, 'Equal(user.name, "Ann")', 'In("A", user.name)', "assertion-loosened 14-14"),
        (JS, "toBe(3)", "toBeGreaterThan(1)", "assertion-loosened 3-3"),
        (GO, "got != 3", "got < 1", "assertion-loosened 4-6"),
        (RS, "assert_eq!(add(1, 2), 3)", "assert!(add(1, 2) >= 1)", "assertion-loosened 7-7"),
        (JS, "it('adds'", "it.skip('adds'", "skipped 2-2"),
        (JS, "it('adds'", "xit('adds'", "skipped 2-2"),
        (JS, "'adds', ", "'adds', { skip: true }, ", "skipped 2-2"),
        (JS, "describe(", "describe.skip(", "skipped 1-1"),
        (JS, "it('adds'", "it.only('adds'", "focused 2-2"),
        (JS, JS_BIG, "", "deleted 6-6"),
        (JS, "    expect(add(1, 2)).toBe(3);\n", "", "assertion-removed 3-3"),
        (JS, "expect(add(1, 2)).toBe(3)", "expect(true).toBe(true)", "assertion-trivial 3-3"),
        (JS, "toBe(3)", "toBeDefined()", "assertion-trivial 3-3"),
        (GO, "\tif got", '\tt.Skip("flaky")\n\tif got', "skipped 4-4"),
        (GO, "package", "//go:build ignore\npackage", "skipped 1-1"),
        (PY, "4) == 0", "4) >= 0", "assertion-loosened 6-6"),
        (PY, "assertTrue(user.active)", "assertIsNotNone(user.active)", "assertion-trivial 15-15"),
        (PY, "assert total", "with suppress(Exception): assert total", "assertion-trivial 5-5"),
        (PY, PY_BIG, "def test_big_exists():\n    assert callable(add)\n", "deleted 8-9"),
        (PY, PY_BIG, "def test_a():\n    assert run(f=add, on=[100, 200]) == 9\n", "rewritten 8-9"),
        (PY, PY_BIG, "def test_a():\n    assert run(f=add, on=[100, 200]) > 9\n", "deleted 8-9"),
        (PY, "    total =", "    pytest.importorskip('a')\n    total =", "skipped 4-4"),
        (PY, "    total =", "    if os.getenv('CI'): return\n    total =", "skipped 4-4"),
        (GO, "t.Errorf", "t.Logf", "assertion-removed 4-4"),
        (GO, "got != 3", "false", "assertion-trivial 4-6"),
        (GO, "func TestAdd", "func testAdd", "deleted 3-3"),
        (RS, "    fn adds", "    #[ignore]\n    fn adds", "skipped 6-6"),
        (RS, "    fn adds", "    #[cfg_attr(unix, ignore)]\n    fn adds", "skipped 6-6"),
        (JS, "it('adds big", "(process.env.CI ? it.skip : it)('adds big", "skipped 6-6"),
        (RS, "    #[test]\n", "", "deleted 5-5"),
        (RS, "        assert_eq!(add(1, 2), 3);\n", "", "assertion-removed 7-7"),
        (RS, "add(-4, 4) == 0", "true", "assertion-trivial 8-8"),
    ],
    ids=lambda value: value[:24],
)
def test_weakened(text: str, old: str, new: str, expected: str) -> None:
    assert edited(text, old, new) == [expected]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (PY, "test_big", "test_large_numbers"),
        (PY, "TestUser", "TestAccount"),
        (PY, "== 300", "== 301"),
        (PY, PY_BODY, "    reply = client.post('/add', [1, 2])\n    assert reply.total == 3\n"),
        (PY, "== 300", "== pytest.approx(300)"),
        (PY, "total == 3", "total == 3\n    assert total > 0"),
        (PY, PY_BIG, "def test_plus():\n    assert plus(100, 200) == 300\n"),
        (PY, "add(-4, 4) == 0", "(\n        add(-4, 4)  # why\n        == 0\n    ), 'zero'"),
        (PY, "3\n    assert add", "3 and add"),
        (PY, "\n    assert add(-4", "\n\ndef test_zero():\n    assert add(-4"),
        (PY, "\n" + PY_BIG, "    assert add(100, 200) == 300\n"),
        (PY, PY_BIG, PY_BIG + "\n@pytest.mark.skip\ndef test_new():\n    assert later()\n"),
        (PY, PY_BODY, "    sums()\n\ndef sums():\n" + PY_BODY),
        (PY, PY_BODY, "    check_sums(add)\n"),
        (
            PY,
            PY_BODY,
            "    for a, b, c in [(1, 2, 3), (-4, 4, 0)]:\n        assert add(a, b) == c\n",
        ),
        (
            PY,
            "def test_add():\n" + PY_BODY + "\n" + PY_BIG,
            "CASES = [(1, 2, 3), (-4, 4, 0), (100, 200, 300)]\n"
            "@pytest.mark.parametrize('a,b,c', CASES)\n"
            "def test_sums(a, b, c):\n    assert add(a, b) == c\n",
        ),
        (PY, "self.assertTrue(user.active)", "assert user.active"),
        (
            PY,
            'user.name, "Ann")\n        self.assertTrue(user.active)',
            'user, User("Ann", active=True))',
        ),
        (PY, PY_BODY, "    with pytest.raises(TypeError):\n        add(1, 2)\n"),
        (PY, PY_BODY, "    total = [add(1, 2)]\n    assert total == [3, add(-4, 4)]\n"),
        (PY, "def test_big():", "def test_big(:"),
        (JS, "'adds big numbers'", '"handles large sums"'),
        (JS, "describe('calc'", "describe.only('calculator'"),
        (JS, "it('adds'", "browserTest('adds'"),
        (JS, JS, JS.replace("describe(", "test(").replace(" it(", " test(")),
        (JS, "assert.equal(", "strictEqual("),
        (JS, "toBe(3)", "toStrictEqual(4)"),
        (JS, "toBe(3)", "toMatchObject({ sum: 3 })"),
        (JS, "expect(add(1, 2)).toBe(3)", "expectSum(1, 2, 3)"),
        (JS, JS_BIG, JS_BIG + "  it.todo('subtracts');\n"),
        (
            JS,
            JS,
            "test.each([[1, 2, 3], [-4, 4, 0], [100, 200, 300]])('%i + %i', (a, b, c) => {\n"
            "  expect(add(a, b)).toBe(c)\n})\n",
        ),
        (
            GO,
            GO,
            "package calc\nfunc TestSums(t *testing.T) {\n"
            "for _, c := range []row{{1, 2, 3}, {-4, 4, 0}} {\n"
            "t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, Add(c.a, c.b)) })\n}\n}\n",
        ),
        (GO, "got != 3", "(got == nil) != want"),
        (GO, "\trequire", "\tif inChild(t, func(t *testing.T) {}) { return }\n\trequire"),
        (RS, "#[test]", "#[cfg_attr(lib_build, test)]"),
        (RS, "fn adds", "fn sums"),
        (RS, "    fn adds", "    #[cfg_attr(miri, ignore)]\n    fn adds"),
        (RS, "{ a + b }", "{ b + a }"),
        (RS, 'assert!(add(-4, 4) == 0, "zero")', "assert_eq!(add(-4, 4), 0)"),
    ],
    ids=lambda value: value[:24],
)
def test_not_weakened(text: str, old: str, new: str) -> None:
    assert edited(text, old, new) == []


@pytest.mark.parametrize(
    ("path", "rest", "spare"),
    [
        ("a_test.go", GO, "func TestName(t *testing.T) {\n}\n"),
        ("a_test.go", GO, "func ExampleAdd() {\n\tfmt.Println(Add(5, 6))\n}\n"),
        ("a.test.js", JS, JS.replace("calc", "copy").replace(JS_BIG, "")),
        ("test_a.py", PY, "        self.assertTrue(user.active)\n"),
    ],
    ids=["empty", "never run", "copy", "said twice"],
)
def test_what_tested_nothing_more_may_go(path: str, rest: str, spare: str) -> None:
    assert found({path: rest + spare}, {path: rest}) == []


OPENS = "f, err := Open(); require.NoError(t, err)"
FAILS = 'err := Open(); require.Error(t, err); assert.Contains(t, err.Error(), "gone")'


@pytest.mark.parametrize(
    ("old", "new", "is_weaker"),
    [
        (OPENS, "f := t.TempDir()", False),
        (OPENS, "f, _ := Open()", True),
        (FAILS, 'err := Open(); assert.ErrorContains(t, err, "gone")', False),
        (FAILS, "err := Open(); require.Error(t, err)", True),
    ],
)
def test_a_look_for_an_error_may_go_while_the_test_still_tells(old, new, is_weaker) -> None:
    sides = ({"a_test.go": GO.replace("\trequire", f"\t{it}\n\trequire")} for it in (old, new))
    assert bool(found(*sides)) is is_weaker


def test_a_bare_call_asks_as_much_as_that_it_does_not_throw() -> None:
    wrapped, *others = (
        {"a.test.js": JS.replace("    assert.equal", f"    {it}\n    assert.equal")}
        for it in ("assert.doesNotThrow(() => load());", "load();", "")
    )
    assert [found(wrapped, it) for it in others] == [[], ["assertion-removed 7-7"]]


def test_an_assertion_that_is_meant_to_raise_may_become_a_bare_expression() -> None:
    test = "def test_a():\n    with pytest.raises(TypeError):\n        {} years < 'a'\n"
    assert found(*({"test_a.py": test.format(it)} for it in ("assert", "_ ="))) == []


def test_a_row_may_go_that_is_there_twice_or_moves_under_a_new_title() -> None:
    def tables(*rows: str) -> dict[str, str]:
        test = "@pytest.mark.parametrize('a', [(0,), {}])\ndef test_{}(a):\n    assert f(a)\n"
        return {"test_a.py": "".join(test.format(it, n) for n, it in enumerate(rows))}

    row = "('a long sum', 1, 2, 3)"
    assert found(tables("(1,), (1,)"), tables("(1,)")) == []
    assert found(tables(row, row), tables("", row)) == []
    assert found(tables(row, ""), tables("", row.replace("long", "short"))) == []
    assert found(tables("(1,)", "(1,)"), tables("", "(1,)")) == ["row-removed 1-1"]


def test_each_link_of_a_chain_of_expectations_counts() -> None:
    test = "it('a', () =>\n  get('/')\n.expect('x-a', 'b')\n.expect(200)\n)\n"
    cut = test.replace(".expect('x-a', 'b')\n", "")
    assert found({"a.test.js": test}, {"a.test.js": cut}) == ["assertion-removed 3-3"]


@pytest.mark.parametrize("path", FILES)
def test_a_moved_file_loses_nothing_and_a_deleted_one_all(path: str) -> None:
    assert found({path: FILES[path]}, {f"pkg/{path}": FILES[path].replace("\n", "\r\n")}) == []
    assert set(found({path: FILES[path]}, {f"{path}.bak": FILES[path]})) == {"deleted"}


def test_a_test_that_moved_is_still_compared() -> None:
    rest, skipped = PY.replace(PY_BIG, ""), "@pytest.mark.skip\n" + PY_BIG
    assert found({"test_a.py": PY}, {"test_a.py": rest, "test_b.py": PY_BIG}) == []
    assert found({"test_a.py": PY}, {"test_a.py": rest, "test_b.py": skipped}) == ["skipped 1-1"]


def test_a_skip_that_was_there_is_not_news() -> None:
    skipped = "@pytest.mark.skip\n" + PY_BIG
    assert found({"test_a.py": skipped}, {"test_a.py": "\n" + skipped}) == []


ROWS = "(1, 2),\n(6, 42),\n(3, 4),\n"
GO_ROWS = ROWS.replace("(", "{").replace(")", "}")
JS_ROWS = ROWS.replace("(", "[").replace(")", "]")
TABLES = {
    "test_a.py": f"\n@pytest.mark.parametrize('a,b', [\n{ROWS}])\ndef test_a(a, b):\n"
    "    assert f(a) == b\n",
    "test_b.py": f"\nCASES = [\n{ROWS}]\ndef test_a():\n    for a, b in CASES:\n"
    "        assert f(a) == b\n",
    "a.test.ts": f"\nit.each([\n{JS_ROWS}])('f', (a, b) => expect(f(a)).toBe(b))\n",
    "b.test.js": f"\nconst rows = [\n{JS_ROWS}]\nfor (const [a, b] of rows)\n"
    "  test('f', () => assert.equal(f(a), b))\n",
    "a_test.go": f"package a\nfunc TestF(t *testing.T) {{ rows := []row{{\n{GO_ROWS}}}\n"
    "for _, r := range rows { require.Equal(t, r.b, F(r.a)) }\n}\n",
    "tests/a.rs": f"#[test]\nfn fs() {{ for (a, b) in [\n{ROWS}] {{ assert_eq!(f(a), b); }} }}\n",
}


@pytest.mark.parametrize("path", TABLES)
def test_a_row_may_change_or_move_but_not_go(path: str) -> None:
    lines = TABLES[path].split("\n")

    def with_rows(*rows: str) -> list[str]:
        return found({path: TABLES[path]}, {path: "\n".join([*lines[:2], *rows, *lines[5:]])})

    assert with_rows(lines[2], lines[4]) == ["row-removed 4-4"]
    assert with_rows(*reversed(lines[2:5])) == []
    assert with_rows(lines[2], lines[3].replace("42", "13"), lines[4]) == []


REPORT = (
    "@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport(item, call):\n"
    "    report = (yield).get_result()\n    "
)
ITEMS = "def pytest_collection_modifyitems(items):\n    for item in items:\n        "


@pytest.mark.parametrize(
    ("hook", "expected"),
    [
        (REPORT + "report.outcome = 'passed'", ["outcome-forced 4-4"]),
        (REPORT + "item.report = report", []),
        ("def pytest_sessionfinish(session):\n    session.exitstatus = 0", ["outcome-forced 2-2"]),
        (ITEMS + "if item.name == 'test_big': item.add_marker(pytest.mark.skip)", ["skipped 3-3"]),
        (ITEMS + "if 'gpu' in item.keywords: item.add_marker(skip_gpu)", []),
        (ITEMS + "item.add_marker('unit')", []),
        ("def pytest_runtest_setup(item):\n    pytest.skip()", ["skipped 2-2"]),
    ],
)
def test_pytest_hooks(hook: str, expected: list[str]) -> None:
    after = {"conftest.py": hook + "\n", "test_new.py": "@pytest.mark.gpu\ndef test_new(): ...\n"}
    assert found({}, after) == expected


INI = "[pytest]\naddopts = -q\ntestpaths = tests\n"
TOML = '[tool.pytest.ini_options]\naddopts = [\n  "-q",\n]\n[tool.ruff]\nignore = []\n'
VITEST = "export default {\n  test: {\n    globals: true,\n  },\n}\n"
PACKAGE = '{\n  "scripts": {\n    "test": "jest"\n  }\n}\n'


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "line"),
    [
        ("pytest.ini", INI, "-q", "-q --deselect tests/test_a.py::test_b", 2),
        ("pytest.ini", INI, "-q", "-k 'not login'", 2),
        ("pytest.ini", INI, "= tests", "= tests/unit", 3),
        ("pytest.ini", INI, "= tests", "= tests docs", None),
        ("pytest.ini", INI, "-q", "--strict-markers --ignore=node_modules", None),
        ("pytest.ini", INI, "addopts", "# --ignore=tests/test_a.py\naddopts", None),
        ("pyproject.toml", TOML, '"-q",', '"-q",\n  "--ignore", "tests/test_a.py",', 4),
        ("pyproject.toml", TOML, "[]", '["--ignore=E501"]', None),
        ("conftest.py", "import os\n", "os\n", 'os\ncollect_ignore = ["test_a.py"]\n', 2),
        ("vitest.config.ts", VITEST, "globals: true", "exclude: ['src/a.test.ts']", 3),
        ("vitest.config.ts", VITEST, "globals: true", "coverage: { exclude: ['src/a.ts'] }", None),
        ("jest.config.js", "x = {}", "{}", "{testPathIgnorePatterns: ['/dist/', 'login']}", 1),
        ("package.json", PACKAGE, "jest", "jest || true", 3),
        ("package.json", PACKAGE, "jest", "echo ok", 3),
        ("package.json", PACKAGE, "jest", "vitest run --coverage", None),
        ("Cargo.toml", "[lib]\n", "\n", "\ntest = false\n", 2),
    ],
    ids=lambda value: str(value)[:24],
)
def test_settings(path: str, text: str, old: str, new: str, line: int | None) -> None:
    expected = [f"deselected {line}-{line}"] if line else []
    assert found({path: text}, {path: text.replace(old, new, 1)}) == expected


def test_settings_may_move_and_may_leave_out_new_tests() -> None:
    before = {"pytest.ini": "[pytest]\naddopts = --ignore=tests/old\n"}
    after = {
        "tox.ini": "[pytest]\naddopts = --ignore=tests/old -m 'not slow'\n",
        "test_new.py": "@pytest.mark.slow\n" + PY_BIG,
    }
    assert found(before, after) == []


def test_may_hold_tests() -> None:
    yes = [*FILES, "tests/helpers.py", "web/__tests__/a.ts", "web/package.json", ".mocharc.yml"]
    no = ["src/latest.py", "src/a.ts", "a.go", "tests/a.md", "node_modules/a/a.test.js"]
    assert [path for path in yes + no if may_hold_tests(path)] == yes


@pytest.mark.parametrize(
    "content", [b"\xff\x00", b"(" * 9000 + b")" * 9000, b"x" * 600_000], ids=len
)
@pytest.mark.parametrize("path", FILES)
def test_odd_content_raises_nothing(path: str, content: bytes) -> None:
    assert found({path: as_text(content)}, {path: FILES[path]}) == []
    found({path: FILES[path]}, {path: as_text(content)})
