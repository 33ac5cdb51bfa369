"""The lines that real tools name when they fail, each in the form that it prints."""

import pytest

from nightledger.checks.failure_places import places_in


@pytest.mark.parametrize(
    ("output", "path", "line", "code"),
    [
        ("src/a.py:\n  3:8 F401 [*] `os` imported but unused", "src/a.py", 3, "F401"),
        ("::error title=ruff,line=3::src/a.py:3:8: F401 `os` is unused", "src/a.py", 3, "F401"),
        ("ERROR a.py:10:12-16: Returned type `str` [bad-return]", "a.py", 10, "bad-return"),
        ("   Location: src/a.py:2:8", "src/a.py", 2, ""),
        ("/p/a.js\n  4:3   warning  Unexpected 'debugger'   no-debugger", "a.js", 4, "no-debugger"),
        ("a.ts(4,3): error TS2322: Type 'string' is not assignable", "a.ts", 4, "TS2322"),
        ("calc/a.go:10:6: Error is not checked (errcheck)", "calc/a.go", 10, "errcheck"),
        ("calc/a.go:11:2: self-assignment of n", "calc/a.go", 11, ""),
        ("/p/a.go\n  (12, 5)  S1002   should omit comparison", "a.go", 12, "S1002"),
        ("calc.First(...)\n\t/p/calc/a.go:19\n\t/go/src/testing.go:20 +0xea", "calc/a.go", 19, ""),
        ("error: unused variable: `spare`\n --> src/lib.rs:5:9", "src/lib.rs", 5, ""),
    ],
)
def test_a_failure_names_its_line(output, path, line, code):
    [place] = places_in(output, "/p", "/p", str)
    assert (place.path, place.line, place.code) == (path, line, code)
