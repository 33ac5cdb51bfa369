import pytest

from tests.harness.in_process import in_process


@pytest.fixture
def project(home, tmp_path):
    with in_process(tmp_path / "project", home) as project:
        yield project
