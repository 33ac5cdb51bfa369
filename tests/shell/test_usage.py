import pytest

from nightledger.shell import parse, usage_of


def usage(line):
    return usage_of(parse(line, "/project", home="/home/me").commands[-1])


def reached(line):
    script = parse(line, "/project", home="/home/me")
    return [" ".join(command.argv) for command in script.all_commands]


@pytest.mark.parametrize(
    "line",
    [
        "git push -f origin main",
        "git -C 'my repo' -c a=b push origin main --force",
        "git --git-dir .git --no-pager push -uf origin -o skip main",
        "sudo git.exe push --force -- origin main",
    ],
)
def test_options_stand_anywhere(line):
    push = usage(line).runs("git push")
    assert (push.texts, push.has("-f", "--force")) == (["origin", "main"], True)


@pytest.mark.parametrize(
    "line", ["git push --force-with-lease", "git push -o -f", "git push --force --no-force"]
)
def test_what_only_looks_like_an_option(line):
    assert not usage(line).has("-f", "--force")


def test_a_subcommand_may_follow_the_value_of_an_unknown_option():
    assert usage("npm --prefix web publish").runs("npm publish")
    assert not usage("npm --silent run publish").runs("npm publish")
    assert not usage("git --no-pager grep push").runs("git push")


def test_rehearsals():
    assert usage("git push -fn").is_rehearsal
    assert usage("kubectl delete ns a --dry-run=client").is_rehearsal
    assert not usage("kubectl delete ns a --dry-run=none").is_rehearsal
    assert not usage("git commit -n").is_rehearsal


@pytest.mark.parametrize(
    "line",
    [
        "echo a | xargs -n 1 tool x",
        "echo a | xargs -I {} tool x {}",
        "source <(echo 'tool x a')",
        "bash < <(printf '%s' 'tool x a')",
        "bash -c \"$(cat <<'E'\ntool x a\nE\n)\"",
        "trap 'tool x a' EXIT",
        "c='tool x'; $c a",
        "su - me -c 'tool x a'",
        "git submodule foreach --recursive tool x a",
        "tmux send-keys -t 1 'tool x a' Enter",
        "docker compose run --rm -e A=b web tool x a",
        "eval 'tool x' a",
        "bash -e <<'E'\ncd b\ntool x a\nE",
        "cat <<E | sh\ntool x a\nE",
        "echo 'tool x a' | sudo bash",
        "bash <<< 'tool x a'",
        "bash --norc -o pipefail -c 'eval tool x a' name",
        "ssh -p 22 host tool x a",
        "docker compose exec -T -u me db tool x a",
        "mise exec node -- tool x a",
    ],
)
def test_commands_that_others_start(line):
    assert "tool x a" in reached(line)


@pytest.mark.parametrize("line", ["cat > a <<E\ntool\nE", "bash a.sh <<E\ntool\nE", "echo tool"])
def test_text_that_no_shell_reads_is_no_command(line):
    assert "tool" not in reached(line)


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("x ~/{a,b}/*", ["/home/me/a/*", "/home/me/b/*"]),
        ('x "${HOME:?}"/a', ["/home/me/a"]),
        ("x '~'", ["~"]),
        ('for d in a ~; do x "$d/b"; done', ["a/b", "/home/me/b"]),
        ("x $UNSET/a", []),
        ("x ~you/a", ["/home/you/a"]),
        ("HOME=/b; x ~/a", ["/b/a"]),
        ("find -L ~ -type f -delete", ["/home/me/**"]),
    ],
)
def test_what_a_word_stands_for(line, choices):
    assert usage(line).operands[0].choices == choices


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        ("a <<'E' | b\n  $(x)\nEE\nE\nc <<\"F\"\ny\nF", ["  $(x)\nEE\n", "", "y\n"]),
        ("a # <<'E'\nb\nE", ["", "", ""]),
        ("a <<F\n<<'E'\nx\nE\nF", ["<<'E'\nx\nE\n"]),
    ],
)
def test_each_here_document_goes_to_its_command(line, inputs):
    assert [command.stdin for command in parse(line, "/project").commands] == inputs


@pytest.mark.parametrize("line", ["cd; x", "cd ~; x", 'cd "$HOME"; x', "git -C ~ status"])
def test_going_home(line):
    assert usage(line).command.cwd == "/home/me"
