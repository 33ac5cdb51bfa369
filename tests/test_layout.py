"""What docs/architecture.md promises about the code, beyond the contracts of import-linter."""

import re
from collections import defaultdict

from nightledger.audit.findings import Code
from nightledger.report.catalogue import LANGUAGES, messages
from tests.harness.tools import CHECKOUT

SOURCE = CHECKOUT / "server/nightledger"
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def test_no_two_types_have_one_name():
    places = defaultdict(list)
    for file in SOURCE.rglob("*.py"):
        for name in re.findall(r"(?m)^class (\w+)", file.read_text("utf-8")):
            places[name].append(str(file.relative_to(SOURCE)))

    assert {name: files for name, files in places.items() if len(files) > 1} == {}


def test_every_kind_of_finding_has_its_section_in_the_docs():
    sections = re.findall(r"(?m)^## (\S+)$", (CHECKOUT / "docs/findings.md").read_text("utf-8"))

    assert {*Code} - {*sections} == set()


def test_every_message_is_in_every_language():
    keys = [{key.removesuffix(".one") for key in messages(language)} for language in LANGUAGES]

    assert keys[0] ^ keys[1] == set()


def test_the_docs_link_only_to_pages_and_sections_that_exist():
    def sections(page):
        titles = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page in PAGES:
        for file, section in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (section and section not in sections(target)):
                broken.append(f"{page.name}: {file}#{section}")

    assert broken == []


def test_the_docs_name_only_modules_that_exist():
    packages = "|".join(it.name for it in SOURCE.iterdir() if it.is_dir())
    named = rf"`((?:{packages})/[\w/]+\.py)\b"
    paths = {path for page in PAGES for path in re.findall(named, page.read_text("utf-8"))}

    assert paths
    assert [path for path in paths if not (SOURCE / path).exists()] == []
