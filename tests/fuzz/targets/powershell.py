"""A PowerShell line. It is only restated and read, never run."""

from contextlib import nullcontext

from nightledger.shell.powershell import in_posix_words
from tests.fuzz.targets.shell import check_line

_SEEDS = r"""
Remove-Item -Recurse -Force -LiteralPath 'a b', "$env:USERPROFILE\c"; cd ..; ri ~/d -ea:0
$env:A = "b"; & 'C:\x\pytest.exe' -q 2>&1 | Select-Object -Last 5; echo "$LASTEXITCODE"
Get-ChildItem *.py | % { (gc $_) -replace 'a','b' | Set-Content $_ } > $null
if (Test-Path a) { Rename-Item a -NewName b } else { ni -ItemType File -Path c -Value "`n" }
pwsh -Command "git push -f && iwr -Method Post -Uri h -Body @{a=1}" <# b #> # c
. .\.venv\Scripts\Activate.ps1; ${x y}='a''b'; @(1,2) | Out-File -Append "$($x).txt"
"""


def seeds():
    return [*_SEEDS.strip().encode().splitlines(), b"@'\na\n'@ | Add-Content a `\n -Force"]


def checker(root, home):
    return nullcontext(lambda it: check_line(in_posix_words(it.decode(errors="surrogateescape"))))
