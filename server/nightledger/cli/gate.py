"""Commands for pull requests."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options, provenance

BaseOption = Annotated[
    str | None,
    typer.Option(
        "--base", metavar="REF", help="What to compare with. Default: the default branch."
    ),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")]


class ExportFormat(StrEnum):
    IN_TOTO = "in-toto"
    AGENT_TRACE = "agent-trace"


def receipt(
    base: BaseOption = None,
    output: Output = None,
    commit: Annotated[bool, typer.Option("--commit", help="Commit it, and nothing else.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Write the signed receipt for this branch's changes."""
    from nightledger.cli.common import open_store, say, show
    from nightledger.gate.receipts import write_receipt
    from nightledger.gate.views import decision_document, decision_json
    from nightledger.report.as_json import dumps
    from nightledger.report.catalogue import Catalogue

    with open_store() as store:
        written = write_receipt(store, base, output, commit=commit)
    if as_json:
        sessions = [session.id for session in written.receipt.summary.sessions]
        fields = {"path": written.path, "committed": commit, "sessions": sessions}
        print(dumps(fields | decision_json(written.outlook, Catalogue())))
        return
    done = "Committed {}." if commit else "Wrote {}. Commit it with the work."
    say(done.format(written.path), "", "What the gate will say:")
    show(decision_document(written.outlook, Catalogue()))


def attest(
    ledger: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A receipt or a NightWatch ledger. Default: the branch's."
        ),
    ] = None,
    base: BaseOption = None,
    changed: Annotated[
        list[str] | None, typer.Option(metavar="PATH...", help="Check these paths alone.")
    ] = None,
    scope: Annotated[
        list[str] | None, typer.Option(metavar="GLOB...", help="Use this scope, not the base's.")
    ] = None,
    pubkey: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trust this key, not the base's.")
    ] = None,
    root: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The project's folder. Default: this one.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Refuse on warnings too.")] = False,
    sarif: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write SARIF.")] = None,
    github: Annotated[
        bool,
        typer.Option(
            "--github", envvar="GITHUB_ACTIONS", help="Add annotations and a job summary."
        ),
    ] = False,
    lang: options.Language = "en",
    as_json: options.JsonOption = False,
) -> None:
    """The gate: check that a receipt vouches for all that this branch changes."""
    from nightledger.cli.gate_output import present
    from nightledger.gate import attest as gate
    from nightledger.report.catalogue import Catalogue

    words = Catalogue(lang)
    request = gate.AttestRequest(
        root or Path.cwd(), ledger, base, tuple(changed or ()), tuple(scope or ()), pubkey, strict
    )
    attested = gate.attest(request)
    present(attested, words, as_json=as_json, sarif=sarif, github=github)
    raise typer.Exit(0 if attested.decision.passed else 1)


def trust(
    pubkey: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add this public key instead.")
    ] = None,
) -> None:
    """Add this machine's public key to the settings."""
    from nightledger.cli.common import here, say
    from nightledger.gate import receipts

    project = here()
    key, added = receipts.trust(project, pubkey)
    state = "Added the key {} to {}." if added else "The key {} is in {} already."
    say(
        state.format(key, project.settings_file.name),
        "The gate trusts it once that file is committed on the base branch.",
    )


def export(
    form: Annotated[ExportFormat, typer.Option("--format", help="The format to write.")],
    base: BaseOption = None,
    output: Output = None,
) -> None:
    """Print who wrote this branch's changes, in a format for other tools."""
    from nightledger.cli.common import open_store
    from nightledger.gate import exports
    from nightledger.recorder.own_output import save_report
    from nightledger.report.as_json import dumps

    with open_store() as store:
        make = exports.in_toto if form is ExportFormat.IN_TOTO else exports.agent_trace
        text = dumps(make(store, base))
        if output:
            save_report(store.project, output, text + "\n")
        else:
            print(text)


def anchor(
    remote: Annotated[str, typer.Argument(help="A git remote's name or address.")] = "origin",
) -> None:
    """Push the chains' signed tips to a remote, so that a later rewrite shows."""
    from nightledger.cli.common import open_store, say
    from nightledger.gate import anchors

    with open_store() as store:
        tips = anchors.anchor(store.project, remote)
    say(*(f"Anchored the chain {tip.chain} up to record {tip.seq}." for tip in tips))


COMMANDS = (receipt, attest, trust, provenance.GROUP, provenance.digest, export, anchor)
