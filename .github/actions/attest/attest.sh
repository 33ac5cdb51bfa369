#!/usr/bin/env bash
# Runs the gate with the action's inputs. Each is joined to its option, so none can become one.
set -euo pipefail

options=(--github)
if [ -n "${INPUT_LEDGER-}" ]; then options+=("--ledger=$INPUT_LEDGER"); fi
if [ -n "${INPUT_BASE-}" ]; then options+=("--base=$INPUT_BASE"); fi
while IFS=$' \t\r' read -r glob; do
    if [ -n "$glob" ]; then options+=("--scope=$glob"); fi
done <<<"${INPUT_SCOPE-}"

case "${INPUT_STRICT:-false}" in
true | True | TRUE) options+=(--strict) ;;
false | False | FALSE) ;;
*)
    echo "::error::The input strict must be true or false."
    exit 2
    ;;
esac

# Git Bash would take `--scope=/src/**` for a path, and put its own folder before it.
export MSYS2_ARG_CONV_EXCL='--scope='
exec nightledger attest "${options[@]}"
