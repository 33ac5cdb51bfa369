"""The models of `.nightledger.yaml`."""

from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from nightledger.ledger.key_text import key_text, parse_key
from nightledger.policy.fields import Globs, Names, Section, as_list
from nightledger.policy.rules import Includes, Rules


def _as_section(value: object) -> object:
    return {} if value is None else value


def _as_moment(value: object) -> datetime | None:
    """A date stands for its start, and a time without a zone is in UTC."""
    if value is None:
        return None
    try:
        moment = datetime.fromisoformat(
            value.isoformat() if isinstance(value, date) else str(value)
        )
    except ValueError:
        raise ValueError(f"`{value}` is not a date; write it like 2026-03-31") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


ShellLine = Annotated[str, Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
PublicKey = Annotated[str, AfterValidator(lambda text: key_text(parse_key(text)))]


class GeneratedRule(Section):
    """Changes to `paths` are generated: by `command`, or with none, by anything."""

    paths: Annotated[Globs, Field(min_length=1)]
    command: str | None = None


class Retention(Section):
    max_file_mb: float = Field(default=20, gt=0, le=1024)
    max_age_days: float = Field(default=90, ge=0, le=36_500)
    max_store_mb: float = Field(default=2048, ge=0, le=1e9)
    max_chat_days: float | None = Field(default=None, ge=0, le=36_500)

    @property
    def chat_days(self) -> float:
        """A text is found by its record, so it cannot be kept for longer than that."""
        return min(days for days in (self.max_chat_days, self.max_age_days) if days is not None)


class TestSettings(Section):
    commands: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    timeout_seconds: float = Field(default=600, gt=0, le=86_400)


class RequireReceipt(Section):
    """A pull request needs a receipt if its branch or one of its authors is named."""

    branches: Names = ()
    authors: Names = ()


class ProvenanceSettings(Section):
    """Before `epoch` no commit got trailers, so their absence proves nothing."""

    epoch: Annotated[datetime | None, BeforeValidator(_as_moment)] = None


class ClaimSettings(Section):
    """`notes` are Markdown files with dated notes. Work of either size is consequential."""

    notes: Globs = ()
    many_files: int = Field(default=5, ge=1)
    many_lines: int = Field(default=200, ge=1)

    def is_consequential(self, files: int, lines: int) -> bool:
        return files >= self.many_files or lines >= self.many_lines


class Settings(Section):
    version: Literal[1] = 1
    goal: str | None = None
    scope: Globs = ()
    generated: Annotated[tuple[GeneratedRule, ...], BeforeValidator(as_list)] = ()
    enforce_scope: bool = False
    include: Includes = ()
    rules: Rules = ()
    retention: Annotated[Retention, BeforeValidator(_as_section)] = Retention()
    tests: Annotated[TestSettings, BeforeValidator(_as_section)] = TestSettings()
    checks: Annotated[tuple[ShellLine, ...], BeforeValidator(as_list), Field(max_length=50)] = ()
    shell_writes: Literal["unclaimed", "named"] = "unclaimed"
    on_stop: Literal["report", "nudge"] = "report"
    trusted_keys: Annotated[tuple[PublicKey, ...], BeforeValidator(as_list)] = ()
    require_receipt: RequireReceipt | None = None
    provenance: Annotated[ProvenanceSettings, BeforeValidator(_as_section)] = ProvenanceSettings()
    claims: Annotated[ClaimSettings, BeforeValidator(_as_section)] = ClaimSettings()

    @property
    def max_file_bytes(self) -> int:
        return int(self.retention.max_file_mb * 2**20)

    def pinned(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @classmethod
    def from_pin(cls, pinned: dict[str, Any]) -> "Settings":
        """Settings from the ledger, without the keys that only a later version knows."""
        usable = {}
        for key, value in pinned.items():
            try:
                cls.model_validate({key: value})
            except ValueError:
                continue
            usable[key] = value
        return cls.model_validate(usable)
