"""The linters, type checkers and compilers, each with the lines in which it passes or fails."""

from nightledger.checks.tools.entry import ANYWHERE, NUMBER, OPTIONS, Format, OptionRole, Tool, tool
from nightledger.ledger.testing import Topic

LINT, TYPES, BUILD = Topic.LINT, Topic.TYPES, Topic.BUILD
_AT = r"\S+:\d+(?::\d+)?:?"
_RUSTC = Format(("error",), bad=r"error(?:\[E\d+\]: |: could not compile)")
_TSC = Format(("error TS",), bad=r"(?:\S.*[ :])?error TS\d+: ")
_GO = Format((".go:",), bad=r"(?:vet: )?\S+\.go:\d+:\d+: ")
_JS_BUILDERS = "astro bun docusaurus electron-vite nest next ng nuxi nuxt react-router tauri vp"
_OTHER_BUILDERS = (
    "bazel cabal docker dune flutter forge gleam jekyll mdbook meson mkdocs nix sbt stack swift"
    " wasm-pack zig"
)
_OTHER_LINTERS = (
    "actionlint ansible-lint clang-tidy cppcheck detekt hadolint ktlint luacheck markdownlint"
    " markdownlint-cli2 phpcs pint revive shellcheck standardrb swiftlint tflint vale yamllint"
)


def _cargo(name: str, task: str, *kinds: Topic) -> Tool:
    return tool(
        name,
        "rust",
        *kinds,
        programs="cargo",
        task=OPTIONS + task,
        operands=OptionRole.OTHER,
        packages="-p --package",
        paths="--manifest-path",
        output=_RUSTC,
    )


def _by_status(name: str, language: str | None, kind: Topic, task: str = "", of: str = "") -> Tool:
    return tool(name, language, kind, programs=of, task=task, operands=OptionRole.OTHER)


LINTERS = (
    tool(
        "ruff",
        "python",
        LINT,
        task=r"(?!(?:format|rule|config|linter|clean|server|version|help)\b)(?:check)?",
        others="--select --ignore --config --output-format --extend-select --exclude",
        output=Format(
            ("All checks", "Found "),
            ok=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining",
            bad=r"Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9])",
        ),
    ),
    tool("flake8", "python", LINT, output=Format((".py:",), bad=rf"{_AT} [A-Z]+\d{{3}} ")),
    tool(
        "pylint",
        "python",
        LINT,
        output=Format(
            (".py:", "Your code"),
            ok=r"Your code has been rated at 10\.00",
            bad=rf"{_AT} [CRWEF]\d{{4}}: ",
        ),
    ),
    tool(
        "mypy",
        "python",
        TYPES,
        programs="mypy dmypy",
        others="--config-file -p -m --python-version --exclude",
        output=Format(
            ("Success: ", "Found ", ": error: "),
            ok=r"Success: no issues found",
            bad=r"Found \d+ errors? in \d+ files? \(|\S+\.pyi?:\d+(?::\d+)?: error: ",
        ),
    ),
    tool(
        "pyright",
        "python",
        TYPES,
        programs="pyright basedpyright",
        others="-p --project",
        output=Format(
            (" warning",),
            ok=rf"0 errors, {NUMBER} warnings?, ",
            bad=rf"[1-9]\d* errors?, {NUMBER} warnings?, ",
        ),
    ),
    *(tool(name, "python", TYPES, task="check") for name in ("ty", "pyrefly")),
    _by_status("bandit", "python", LINT),
    _by_status("compileall", "python", BUILD, of="compileall py_compile"),
    _by_status("python-build", "python", BUILD, "build", of="uv poetry hatch pdm"),
    tool(
        "eslint",
        "javascript",
        LINT,
        others="-c --config --ext --max-warnings -f --format --rule",
        dry="--init --print-config",
        output=Format(
            (" problem",), ok=r"✖ \d+ problems? \(0 errors", bad=r"✖ \d+ problems? \([1-9]"
        ),
    ),
    tool(
        "biome",
        "javascript",
        LINT,
        task="check|lint|ci",
        output=Format(
            ("Checked ", "× Some "),
            ok=r"Checked \d+ files? in \S+ (?:No fixes|Fixed)",
            bad=r"× Some (?:errors|warnings) were emitted",
        ),
    ),
    tool(
        "oxlint",
        "javascript",
        LINT,
        output=Format(
            ("Found ",),
            ok=r"Found \d+ warnings? and 0 errors",
            bad=r"Found \d+ warnings? and [1-9]",
        ),
    ),
    *(tool(name, "javascript", LINT) for name in ("stylelint", "standard", "xo")),
    _by_status("js-lint", "javascript", LINT, "lint", of="next deno ng expo vp"),
    _by_status("js-lint", "javascript", LINT, "check", of="ultracite"),
    tool(
        "tsc",
        "javascript",
        TYPES,
        programs="tsc vue-tsc tsgo",
        paths="-p --project",
        others="--target --module --outDir --lib --moduleResolution --jsx",
        dry="--init --showConfig -v -w",
        output=_TSC,
    ),
    _by_status("js-types", "javascript", TYPES, "check", of="deno astro flow"),
    _by_status("js-types", "javascript", TYPES, "typecheck", of="nuxi nuxt"),
    tool(
        "svelte-check",
        "javascript",
        TYPES,
        operands=OptionRole.OTHER,
        output=Format(
            ("svelte-check found",), ok=r"svelte-check found 0 e", bad=r"svelte-check found [1-9]"
        ),
    ),
    tool(
        "vite",
        "javascript",
        BUILD,
        task="build",
        operands=OptionRole.OTHER,
        output=Format(("built in", "during build"), ok=r"✓ built in ", bad=r"error during build"),
    ),
    _by_status("js-build", "javascript", BUILD, "build", of=_JS_BUILDERS),
    _by_status("bundler", "javascript", BUILD, of="webpack rollup esbuild tsup tsdown"),
    tool(
        "golangci-lint",
        "go",
        LINT,
        task="run",
        others="-c --config --timeout --build-tags",
        output=Format((" issues",), ok=r"0 issues\.$", bad=r"[1-9]\d* issues:$"),
    ),
    tool("vet", "go", LINT, programs="go", task="vet", folders="-C", others="-tags", output=_GO),
    tool("staticcheck", "go", LINT, output=_GO),
    tool(
        "go-build",
        "go",
        BUILD,
        programs="go",
        task=r"build|install(?= \.)",
        folders="-C",
        others="-o -tags -ldflags",
        output=_GO,
    ),
    _cargo("clippy", "clippy", LINT),
    _cargo("cargo-check", "(?:check|c)", TYPES, BUILD),
    _cargo("cargo-build", "(?:build|b|install(?= .*--path)|test(?= .*--no-run))", BUILD),
    _by_status(
        "jvm-lint",
        "jvm",
        LINT,
        rf"{ANYWHERE}\S*(?:checkstyle|ktlint|detekt|spotbugs|pmd|lint)\S*",
        of="mvn mvnw gradle gradlew",
    ),
    _by_status(
        "jvm-build",
        "jvm",
        BUILD,
        rf"{ANYWHERE}\S*(?:compile|assemble|build|package|install|jar)\w*",
        of="mvn mvnw gradle gradlew",
    ),
    tool(
        "rubocop",
        "ruby",
        LINT,
        output=Format(
            (" inspected, ",),
            ok=r"\d+ files? inspected, no offenses",
            bad=r"\d+ files? inspected, \d+ offenses? detected(?!.* corrected)",
        ),
    ),
    _by_status("credo", "elixir", LINT, "credo", of="mix"),
    _by_status("dialyzer", "elixir", TYPES, "dialyzer", of="mix"),
    _by_status("mix-compile", "elixir", BUILD, "compile", of="mix"),
    _by_status("phpstan", "php", TYPES, "analy[sz]e"),
    _by_status("psalm", "php", TYPES),
    _by_status("sorbet", "ruby", TYPES, "tc", of="srb"),
    _by_status("dotnet-build", "dotnet", BUILD, "build|publish|pack", of="dotnet"),
    _by_status("analyze", None, LINT, "analyze", of="dart flutter"),
    _by_status("linter", None, LINT, "lint", of="buf helm sqlfluff"),
    *(tool(name, None, LINT) for name in _OTHER_LINTERS.split()),
    _by_status("compiler", None, BUILD, of="hugo javac gcc g++ cc clang rustc ninja xcodebuild"),
    _by_status("cmake", None, BUILD, "--build"),
    _by_status("builder", None, BUILD, "(?:buildx |compose )?build|compile", of=_OTHER_BUILDERS),
)
