import pytest

from reportgen.bundle.pack import pack
from tests.support.bundles import contents, small_study, without_drawings


@pytest.fixture
def quick():
    with without_drawings():
        yield


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The contents of a small bundle that has no drawings."""
    folder = small_study(tmp_path_factory.mktemp("small"))
    with without_drawings():
        pack(folder, folder / "small.zip")
    return contents(folder / "small.zip")
