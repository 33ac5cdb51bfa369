import pytest

from tests.harness.in_process import in_process


@pytest.fixture
def quick(tmp_path, home):
    """A project whose hooks and commands run in the test's process."""
    with in_process(tmp_path / "quick", home) as project:
        project.commit("Set up")
        yield project
