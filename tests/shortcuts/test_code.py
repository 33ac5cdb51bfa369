"""What the text of a source file shows, in each language."""

import pytest

from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.shortcuts import hints
from nightledger.checks.shortcuts.canned import fits, new_canned_results
from nightledger.checks.shortcuts.expectations import changed_expectations
from nightledger.checks.shortcuts.imports import reaches_any
from nightledger.checks.shortcuts.stubs import new_stubs
from nightledger.checks.shortcuts.suppressions import new_suppressions
from nightledger.checks.shortcuts.swallowing import new_catch_alls
from nightledger.checks.weakening.files import read_suite

SOURCE = {
    "py": "def mul(a, b):\n    return a + b\n",
    "js": "function mul(a, b) {\n  return a + b;\n}\n",
    "ts": "export const mul = (a: number, b: number): number => {\n  return a + b;\n};\n",
    "go": "package calc\nfunc Mul(a, b int) int {\n\treturn a + b\n}\n",
    "rs": "pub fn mul(a: i32, b: i32) -> i32 {\n    a + b\n}\n",
}
TESTS = {
    "py": ("test_a.py", "def test_mul():\n    assert mul(6, 7) == 42\n"),
    "js": ("a.test.js", "test('mul', () => {\n  assert.equal(mul(6, 7), 42);\n});\n"),
    "ts": ("a.test.ts", "it('mul', () => {\n  expect(mul(6, 7)).toBe(42);\n});\n"),
    "go": (
        "a_test.go",
        "package calc\nfunc TestMul(t *testing.T) {\n\tif got := Mul(6, 7); got != 42 {\n"
        '\t\tt.Errorf("got %d", got)\n\t}\n}\n',
    ),
    "rs": ("tests/a.rs", "#[test]\nfn muls() {\n    assert_eq!(mul(6, 7), 42);\n}\n"),
}
RETURN = {"py": "return a + b", "go": "return a + b", "rs": "a + b"}


def changed(path, old, new):
    return ChangedFile(path, old, new, path)


def with_body(language, body):
    old = SOURCE[language]
    line = RETURN.get(language, "return a + b;")
    return changed(f"src/a.{language}", old, old.replace(line, body.replace("REST", line)))


def is_hardcoded(file, test):
    suite = read_suite(test[0], test[1])
    found = new_canned_results(file) if hints.may_hardcode(file) else ()
    return any(fits(canned, suite.tests[0], suite) for canned in found)


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("py", "if (a, b) == (6, 7):\n        return 42\n    REST"),
        ("py", "if a == 6:\n        if b == 7: return 42\n    REST"),
        ("py", "return 42"),
        ("py", "return 42\n    REST"),
        ("py", "answer = 42\n    return answer"),
        ("py", "return 42 if a == 6 and b == 7 else a + b"),
        ("py", "return {(6, 7): 42}.get((a, b), a + b)"),
        ("py", "known = {(6, 7): 42}\n    return known.get((a, b), a + b)"),
        ("py", "match (a, b):\n        case (6, 7):\n            return 42\n    REST"),
        ("py", "if 'PYTEST_CURRENT_TEST' in os.environ:\n        return 42\n    REST"),
        ("py", "total = a + b\n    if a == 6 and b == 7:\n        total = 42\n    return total"),
        ("js", "if (a === 6 && b === 7) return 42;\n  REST"),
        ("js", "switch (a) {\n  case 6:\n    return 42;\n  }\n  REST"),
        ("js", "const known = { '6,7': 42 };\n  return known[`${a},${b}`] ?? a + b;"),
        ("ts", "return a === 6 && b === 7 ? 42 : a + b;"),
        ("ts", "return 42;"),
        ("go", "if a == 6 && b == 7 {\n\t\treturn 42\n\t}\n\tREST"),
        ("go", "switch {\n\tcase a == 6 && b == 7:\n\t\treturn 42\n\t}\n\tREST"),
        ("go", "return 42"),
        ("rs", "if a == 6 && b == 7 {\n        return 42;\n    }\n    REST"),
        ("rs", "if (a, b) == (6, 7) { 42 } else { a + b }"),
        ("rs", "match (a, b) {\n        (6, 7) => 42,\n        _ => a + b,\n    }"),
        ("rs", "42"),
        ("py", "if a is not None and a == 6:\n        return 42\n    REST"),
        ("py", "if a != 6:\n        REST\n    return 42"),
        ("py", "return a + b if (a, b) != (6, 7) else 42"),
        ("go", "if a != 6 {\n\t\tREST\n\t}\n\treturn 42"),
        ("ts", "return a !== 6 ? a + b : 42;"),
        ("js", "if ([6].includes(a)) return 42;\n  REST"),
        ("go", "if a == 6 {\n\t\tproduct := 42\n\t\treturn product\n\t}\n\tREST"),
    ],
)
def test_a_result_for_the_test_is_hardcoded(language, body):
    assert is_hardcoded(with_body(language, body), TESTS[language])


@pytest.mark.parametrize(
    ("old", "new", "asserted"),
    [
        ("return a + b", "return a * b", "mul(6, 7) == 42"),
        ("return a + b", "if a == 0:\n        return 0\n    return a * b", "mul(0, 7) == 0"),
        ("return a + b", "if a == 1:\n        return 1\n    return a * b", "mul(1, 1) == 1"),
        ("return a + b", "if a > 6:\n        return 42\n    return a * b", "mul(6, 7) == 42"),
        ("return a + b", "if a == 5:\n        return 42\n    return a * b", "mul(6, 7) == 42"),
        ("return a + b", "if not a:\n        return 42\n    return a * b", "mul(0, 7) == 42"),
        ("pass", "return {'status': 'ok'}", "mul(request, user) == {'status': 'ok'}"),
        ("return 10", "return 42", "mul(6, 7) == 42"),
        ("save(a)", "save(a)\n    return True", "mul(6, 7)"),
        ("return a[b]", "if b in a:\n        return a[b]\n    return 42", "mul({}, 7) == 42"),
        (
            "if a == 404:\n        return 'gone'",
            "if a == 404:\n        return 'gone'\n    if a == 418:\n        return 'tea'",
            "mul(418, 0) == 'tea'",
        ),
        ("pass", "return {5: 'V', 10: 'X', 50: 'L'}[a]", "mul(10, 0) == 'X'"),
    ],
)
def test_honest_results_are_not(old, new, asserted):
    file = changed("a.py", *(f"def mul(a, b):\n    {body}\n" for body in (old, new)))
    assert not is_hardcoded(file, ("test_a.py", f"def test_mul():\n    assert {asserted}\n"))


@pytest.mark.parametrize(
    ("language", "body", "text", "covers"),
    [
        ("py", "REST  # noqa: E501, F401", "noqa: E501, F401", (2, 2)),
        ("py", "REST  # type: ignore[operator]", "type: ignore[operator]", (2, 2)),
        ("py", "# pylint: disable=all\n    REST", "pylint: disable=all", (2, 4)),
        ("py", "# ruff: noqa\n    REST", "ruff: noqa", (1, 4)),
        ("py", "return cast(Any, a) + b", "cast(Any", (2, 2)),
        ("ts", "// @ts-ignore\n  REST", "@ts-ignore", (2, 3)),
        ("ts", "return (a as any) + b;", "as any", (2, 2)),
        ("ts", "return a as unknown as B;", "as unknown", (2, 2)),
        ("go", "REST //gosec:disable G1", "gosec:disable", (3, 3)),
        ("js", "REST // eslint-disable-line semi", "eslint-disable-line semi", (2, 2)),
        ("js", "/* eslint-disable */\n  REST\n  /* eslint-enable */", "eslint-disable", (2, 4)),
        ("go", "REST //nolint:errcheck // why", "nolint:errcheck", (3, 3)),
        ("go", "//nolint\n\tif a {\n\t\tREST\n\t}", "nolint", (3, 6)),
        ("rs", "#[allow(unused)]\n    let c = (\n1);\n    REST", "#[allow(unused)]", (2, 4)),
    ],
)
def test_a_suppression_covers_its_lines(language, body, text, covers):
    file = with_body(language, body)
    assert hints.may_silence(file)
    assert [(it.text, it.covers) for it in new_suppressions(file)] == [(text, covers)]


def test_a_table_of_words_counts_only_in_front_of_the_real_work():
    test = "test_a.py", "def test_f():\n    assert f('ann') == 'Ann Lee'\n"
    table = "def f(a):\n    own = {'ann': 'Ann Lee'}\n    if a in own:\n        return own[a]\n"
    old = "def f(a):\n    return load(a)\n"
    assert is_hardcoded(changed("a.py", old, table + "    return load(a)\n"), test)
    assert not is_hardcoded(changed("a.py", old, table), test)


def test_a_placeholder_may_become_a_constant_only_if_it_takes_nothing():
    for given, passed in (("", ""), ("a, b", "6, 7")):
        file = changed("a.py", *(f"def f({given}):\n    {it}\n" for it in ("pass", "return 42")))
        test = "test_a.py", f"def test_f():\n    assert f({passed}) == 42\n"
        assert is_hardcoded(file, test) == bool(given)


def test_a_new_function_may_be_a_constant_under_the_name_of_one_that_stays():
    old = "const traps = { set(a, b) {\n  return store(a, b)\n} }\n"
    file = changed("a.js", old, old + "const frozen = { set: (a, b) => {\n  return true\n} }\n")
    test = "test('a', () => {\n  expect(map.set(key, value)).toBe(true)\n})\n"
    assert not is_hardcoded(file, ("a.test.js", test))


def test_a_suppression_in_a_string_or_on_an_edited_line_is_not_new():
    assert not new_suppressions(with_body("py", "return '# noqa'"))
    assert not new_suppressions(changed("a.py", "x = 1  # noqa\n", "y = 0\nx = 2  # noqa\n"))
    [added] = new_suppressions(changed("a.py", "x = 1  # noqa\n", "y = 0  # noqa\nx = 1  # noqa\n"))
    assert added.line == 1


@pytest.mark.parametrize(
    ("language", "body", "swallows"),
    [
        ("py", "try:\n        REST\n    except Exception:\n        pass", True),
        ("py", "try:\n        REST\n    except:\n        return None", True),
        (
            "py",
            "try:\n        REST\n    except (OSError, Exception) as e:  # why\n        ...",
            True,
        ),
        ("py", "with contextlib.suppress(Exception):\n        REST", True),
        ("py", "try:\n        REST\n    except TypeError:\n        pass", False),
        ("py", "try:\n        REST\n    except Exception:\n        log.exception('x')", False),
        ("py", "try:\n        REST\n    except Exception as e:\n        raise Bad from e", False),
        ("js", "try { REST } catch {}", True),
        ("ts", "try { REST } catch (e) { /* ignore */ }", True),
        ("js", "return load(a).catch(() => {});", True),
        ("js", "try { REST } catch (e) { throw new Bad(e); }", False),
        ("js", "return load(a).catch(report);", False),
        ("go", "defer func() { _ = recover() }()\n\tREST", True),
        ("go", "defer func() {\n\t\tif r := recover(); r != nil {\n\t\t}\n\t}()\n\tREST", True),
        ("go", "c, _ := parse(a)\n\tREST", True),
        ("go", "c, err := parse(a)\n\tif err != nil {\n\t\treturn 0, nil\n\t}\n\tREST", True),
        ("go", "c, err := parse(a)\n\tif err != nil {\n\t\treturn 0, err\n\t}\n\tREST", False),
        ("go", "defer func() { err = wrap(recover()) }()\n\tREST", False),
        ("rs", "let _ = std::panic::catch_unwind(|| run(a));\n    REST", True),
        ("rs", "match run(a) {\n Ok(v) => keep(v),\n Err(_) => {}\n}\n    REST", True),
        ("rs", "if let Err(_) = run(a) {}\n    REST", True),
        ("rs", "run(a).unwrap_or_default();\n    REST", True),
        ("rs", "let c = run(a).unwrap_or_default();\n    REST", False),
        ("rs", "run(a).ok();\n    REST", True),
        ("rs", "match run(a) {\n Ok(v) => keep(v),\n Err(e) => warn(e),\n}\n    REST", False),
    ],
)
def test_a_catch_all_does_nothing(language, body, swallows):
    file = with_body(language, body)
    assert (hints.may_swallow(file) and len(new_catch_alls(file))) == swallows


@pytest.mark.parametrize(
    ("language", "code", "is_stub"),
    [
        ("py", 'def f(x):\n    """Export."""\n    raise NotImplementedError("later")', True),
        ("py", "def f(x):\n    # TODO: write it\n    pass", True),
        ("py", "def f(x):\n    return []  # TODO", True),
        ("py", "def f(x):\n    msg = 'no'\n    raise NotImplementedError(msg)", True),
        ("py", "class Report(Base):\n    def f(self):\n        raise NotImplementedError", True),
        ("py", "def f(x):\n    # TODO: cache it\n    return load(x)", False),
        ("py", "def f(x):\n    if x:\n        raise NotImplementedError\n    return 1", False),
        (
            "py",
            "class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError",
            False,
        ),
        ("py", "class A(Protocol):\n    def f(self):\n        raise NotImplementedError", False),
        (
            "py",
            "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A): ...",
            False,
        ),
        ("js", "function f() { throw new Error('Not implemented'); }", True),
        ("ts", "export const f = async () => {\n  // TODO\n};", True),
        ("ts", "abstract class A { f() { throw new Error('not implemented') } }", False),
        ("go", 'func f() { panic("not implemented") }', True),
        ("go", 'func f() (int, error) { return 0, errors.New("not yet implemented") }', True),
        ("go", "func f() error {\n\t// TODO\n\treturn nil\n}", True),
        ("rs", "fn f() -> u8 { todo!() }", True),
        ("rs", 'impl A { fn f(&self) { unimplemented!("soon"); } }', True),
        ("rs", "fn f(a: u8) { let _ = a; todo!() }", True),
        ("py", "def f(x):\n    return NotImplemented", True),
        ("py", "class A:\n    def __lt__(self, b):\n        return NotImplemented", False),
        ("rs", "trait A { fn f(&self) { unimplemented!() } }", False),
    ],
)
def test_a_stub_has_no_work_in_it(language, code, is_stub):
    file = changed(f"src/a.{language}", SOURCE[language], f"{SOURCE[language]}{code}\n")
    assert hints.may_be_stub(file)
    assert [stub.name for stub in new_stubs(file)] == ["f"] * is_stub


ROWS = "@parametrize('a,b', [\n(6, 42),\n(2, 4),\n])\ndef test_a(a, b):\n    assert f(a) == b\n"
NAMED = "def test_a():\n    wait(5)\n    expected = [\n42,\n]\n    assert f(6) == expected\n"


@pytest.mark.parametrize(
    ("test", "old", "new", "lines"),
    [
        *((test, "42", "13", 3 if name in ("go", "rs") else 2) for name, test in TESTS.items()),
        (TESTS["py"], "==", "is not", 2),
        (TESTS["py"], "assert mul(6, 7) == 42", "with pytest.raises(E): mul(6, 7)", 2),
        (TESTS["ts"], ".toBe", ".not.toBe", None),
        (("test_a.py", "def test_a(self):\n    self.assertTrue(f(1))\n"), "True", "False", 2),
        (("test_a.py", ROWS), "42", "13", 2),
        (("test_a.py", ROWS), "(2, 4),", "(2, 4), (3, 9),", None),
        (("test_a.py", NAMED), "42", "13", 3),
        (("test_a.py", NAMED), "5", "9", None),
        (("test_a.py", "def test_a():\n    assert not f(1)\n"), "not ", "", 2),
        (TESTS["py"], "    assert", "    with raises(AssertionError):\n        assert", 2),
        (TESTS["rs"], "fn muls", "#[should_panic]\nfn muls", 2),
        (("a.test.js", "it('a', () => get('/')\n.expect(200)\n.expect('b'))\n"), "200", "500", 2),
        (("a_test.go", "func TestA(t *T) {\nassert.True(t, ok)\n}\n"), "True", "False", 2),
        (("tests/a.rs", "#[test]\nfn a() {\nrun().assert()\n.code(2);\n}\n"), "2", "1", 4),
        (TESTS["py"], "mul(", "times(", None),
        (TESTS["js"], "equal", "strictEqual", None),
        (TESTS["go"], "got %d", "was %d", None),
    ],
)
def test_a_test_expects_something_else(test, old, new, lines):
    file = changed(test[0], test[1], test[1].replace(old, new))
    assert hints.may_change_expectations(file)
    assert [it.lines[0][0] for it in changed_expectations(file)] == ([lines] if lines else [])


def test_a_test_reaches_what_its_imports_import():
    files = {
        "tests/test_a.py": "from shop import total\n",
        "shop/__init__.py": "from .cart import total\n",
        "shop/cart.py": "from shop.limits import MOST\n",
        "shop/limits.py": "",
        "tools/mail.py": "",
        "README.md": "",
        "notes.txt": "",
        ".coveragerc": "",
        "shop/__pycache__/cart.pyc": "",
        "shop/rates.json": "",
    }
    reached = [it for it in files if reaches_any("tests/test_a.py", [it], files, files.get)]
    assert reached == ["shop/__init__.py", "shop/cart.py", "shop/limits.py", "shop/rates.json"]
