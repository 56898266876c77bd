import pytest
from registry_support import Publisher

import vac


@pytest.fixture
def owner(tmp_path):
    return Publisher(tmp_path / "owner")


@pytest.fixture
def stranger(tmp_path):
    return Publisher(tmp_path / "stranger")


@pytest.fixture
def keyless(tmp_path):
    return Publisher(tmp_path / "keyless", signs=False)


@pytest.fixture
def registry(tmp_path):
    return vac.Registry.init(tmp_path / "registry")
