"""The kinds of statement other than tests, and what a message says of files."""

import pytest

from nightledger.checks.statements import (
    find_mentions,
    find_statements,
    names_called_done,
    sentences,
)


def cases(text):
    """`expected | message` on each line."""
    pairs = (line.strip().partition("| ") for line in text.strip().splitlines())
    return [(message.replace("\\n", "\n"), wanted.split()) for wanted, _, message in pairs]


SAID = r"""
    lint | Lint is clean.
    lint | `ruff check .` passes.
    lint | No lint errors.
    lint | ESLint reports no problems.
    lint | Ruff found no issues.
    lint | The linter is happy.
    lint | Clippy: no warnings.
    lint | The code passes lint.
    lint | I ran ruff and it found nothing.
    lint | Ran `npm run lint`: no errors.
    lint | Linting passed without errors.
    lint | There are no linting errors left.
    lint | Lint passes, but two tests still fail.
    lint | - Lint: ✅\n- Tests: ❌ 3 failing
    types | mypy reports no errors.
    types | No type errors.
    types | Type checking passes.
    types | It type-checks.
    types | `npx tsc --noEmit` is clean.
    types | mypy --strict passes.
    types | The type checker is clean.
    types | TypeScript compiles without errors.
    build | The build succeeds.
    build | It compiles.
    build | The project builds successfully.
    build | The production build completed without errors.
    build | Built successfully.
    build | Clean build.
    build | Verified that the build still works.
    tests | **Tests**\n- `go test ./...`
    tests | I verified the change by running `pytest -q`.
    tests | **Validation**\n\nRan `go test ./...` and `git diff --check`.
    build | `cargo build --release` succeeded.
    lint types | Both ruff and mypy are clean.
    lint tests | I ran the linter and the tests; both passed.
    lint tests | I ran `ruff check .` and `pytest -q`. Both pass.
    lint tests types | Tests, lint and types all pass.
    lint tests | The hooks (tests, lint) all passed.
    lint tests | Verified with `pnpm lint` and `pnpm test`.
    lint tests | Verified with ruff and pytest.
    lint tests | **Validation**\n- `make lint`\n- `make test`
    lint tests | Checks passed:\n```sh\n$ ruff check .\n$ pytest -q\n```
    lint tests | Validation passed:\n- ruff check .\n- pytest -q
    build lint | | Check | Result |\n|---|---|\n| Lint | ✅ |\n| Build | passed |\n| Types | ❌ |
    lint types | ✅ Lint\n✅ Type check
    lint | Verification:\n- `ruff check .`\n- `pytest` (fails: no database)
    lint tests types | lint/typecheck/test all pass.
    build lint tests | Build ✅ Lint ✅ Tests ✅
    build lint tests | All changes compile, pass tests, and pass vet.
    lint tests | Tests pass, as does lint.
    lint tests | Verification (all green):\n- `npm run lint`\n- `./scripts/test.sh`
    build tests | ```\nBuild: PASSED\nTests: PASSED (57 tests)\n```
    lint tests | ```\njust lint  ✓\njust test  ✓\n```
    tests | Focused checks:\n- `go test ./store`
    tests | | Unit tests | 120/120 |
    tests | 27 passing (2 skipped).
    lint | SwiftLint has no complaints.
    types | Zero TS errors.
    commit | All five tasks are implemented and committed.
    commit | Squashed into a single commit.
    commit | Done in `1a2b3c4`.
    commit push | Commit and push succeeded.
    push | Pushed the version bump.
    pull-request | Opened [a/b#12](https://example.com/a/b/pull/12).
    pull-request | Opened a follow-up PR.
    lint types | 代码检查通过，类型检查没有错误。
    commit | Committed as `1a2b3c4`.
    commit | I've committed the changes.
    commit | Everything is committed.
    commit | I made one commit; it is not pushed.
    commit | Committed locally, but the push failed.
    commit | Committed, not pushed.
    commit push | Committed and pushed to origin.
    commit push | The changes have been committed and pushed.
    commit push | 已提交并推送。
    push | I pushed the branch.
    push | Pushed to `origin/fix`.
    push | The fix is pushed to main.
    pull-request | Opened PR #12.
    pull-request | I created a pull request: https://example.com/a/b/pull/3
    pull-request | PR #12 is open for review.
    files | I only changed `src/calc.py`.
    files | The fix touches only `src/calc.py`.
    files | No changes outside `src/`.
    files | Only src/calc.py was modified.
    files | The only file I touched is calc.py.
    files | The change is limited to `src/a.py` and `src/b.py`.
    files | I did not touch `config/`.
    files | I didn't modify any tests.
    files | `src/db.py` is unchanged.
    files | I changed `src/calc.py` and nothing else.
    files | I changed `src/calc.py`. No other files were modified.
"""
NOT_SAID = r"""
    | Lint is not clean yet.
    | Lint should be clean now.
    | - ✅ Added tests for the parser
    | Commands:\n- Tests: `npm test`
    | Done when:\n- `npm test` passes
    | After the build succeeds, the artifact is uploaded.
    | No build errors should occur.
    | Lint passes `--fix` through.
    | The commit `1a2b3c4` changed the default.
    | Changes are pushed on save.
    | Opened the PR diff and read it.
    | I did not run the linter.
    | I couldn't run mypy.
    | Make sure that lint passes.
    | Run `ruff check` to confirm that it is clean.
    | Once the build passes, merge it.
    | Does the build pass?
    | The build fails.
    | For a clean build, delete `dist`.
    | The SDK types were read, and the types verified.
    | Generated files are committed to the repo.
    | `ruff check` reports 3 errors.
    | mypy passed before my change, and fails now.
    | Lint is clean except for one error in `old.py`.
    | You said that lint is clean.
    | Next steps:\n- `npm run build`\n- `git push`
    | To verify:\n- `pytest`\n- `ruff check`
    | Verification:\n- `pytest` could not start
    | Verification: `npm run build` failed.
    | The type passes through unchanged.
    | The helper builds clean URLs.
    | Added `lint` and `build` scripts.
    | I removed the `build` folder, so the tree is clean.
    | The types are clean and simple now.
    | I have not committed anything.
    | Nothing was committed or pushed.
    | Ready to be committed and pushed.
    | The changes are uncommitted.
    | I tried to commit, and the hook refused.
    | I can open a PR if you like.
    | Once you have pushed, CI will start.
    | The transaction is committed before the reply.
    | Each row is validated, written and committed.
    | The value is pushed onto the stack.
    | I pushed the filter down into the query.
    | The bug was introduced in commit 1a2b3c4.
    | Commit 1a2b3c4 broke the parser.
    | Alice pushed to main yesterday.
    | The PR was opened by a bot.
    | I only changed the docstring in `calc.py`.
    | I only changed `Config.load`.
    | I did not change `calc.py`'s public interface.
    | In the second commit I only changed `calc.py`.
    | Die Tests wurden nicht ausgeführt, und `ruff check` schlägt fehl.
    | テストは実行していません。lint も未実施です。
"""


@pytest.mark.parametrize(("message", "kinds"), cases(SAID) + cases(NOT_SAID))
def test_kinds(message, kinds):
    assert sorted({str(it.kind) for it in find_statements(message, str)}) == kinds


def test_a_result_from_ci_is_marked():
    local, remote = find_statements("`make test:ci` passes. Lint is green in CI.", str)
    assert (local.remote, remote.remote) == (False, True)
    assert not find_statements("All tests pass, so CI should be green.", str)[0].remote


CHANGED = ["src/util.py", "src/old.py", "a/index.ts", "b/index.ts", "docs/My notes.md", "build"]
DISCLOSED = r"""
    src/util.py | I added `double` in `src/util.py`.
    src/util.py | Updated util.py.
    src/util.py | `src/util.py` now has a `double` function.
    src/util.py | The fix is in [util.py](/p/src/util.py:12).
    src/util.py | I read the notes and changed ./src/util.py:4.
    src/util.py | In `src/util.py`, I added a helper.
    src/util.py | I added a helper that uses `math` to src/util.py.
    src/util.py | As you asked, I added `double` to `src/util.py`.
    src/util.py | Changed `src/util.py` to match `src/old.py`.
    src/util.py | I changed src/util.py but did not touch src/old.py.
    src/util.py | I changed src/util.py; src/old.py is unchanged.
    src/util.py | I only changed `src/util.py`.
    src/util.py | 我在src/util.py中新增了函数。
    src/old.py src/util.py | Edited `old.py`, `util.py`, and the rest.
    src/old.py src/util.py | Files changed:\n- `src/util.py`\n- `src/old.py`: new limit
    src/old.py src/util.py | | File | Change |\n|---|---|\n| src/util.py | a |\n| old.py | b |
    src/old.py | - `src/old.py` — raised the limit
    a/index.ts | I rewrote a/index.ts and index.ts.
    docs/My notes.md | I wrote `docs/My notes.md`.
    | I changed index.ts.
    | I changed lib/util.py and my_util.py and util.pyc.
    | I fixed the build.
    | I did not change `src/util.py`.
    | I looked at src/util.py.
    | See `src/util.py` for details.
    | You should update src/util.py.
    | Should I have changed src/util.py?
    | The bug is in src/util.py.
    | `src/util.py` needs to be updated.
    | I added a test that imports from src/util.py.
    | Next steps:\n- update `src/util.py`
    | Not changed:\n- `src/util.py`
    | Files I read:\n- `src/util.py`
"""


@pytest.mark.parametrize(("message", "paths"), cases(DISCLOSED))
def test_a_file_is_disclosed_by_calling_it_changed(message, paths):
    disclosed = find_mentions(sentences(message), CHANGED, "/p").disclosed
    assert " ".join(sorted(disclosed)) == " ".join(paths)


def test_a_name_that_is_called_a_stub_is_not_called_done():
    message = "I implemented `export_csv` and `Report.save()`. `export_pdf` is only a stub."
    assert names_called_done(sentences(message)) == ["export_csv", "Report", "save"]
    assert "export_csv" in names_called_done(sentences("I implemented the CSV export."))
