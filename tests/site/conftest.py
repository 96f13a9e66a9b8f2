import pytest
from django.core.cache import cache

from parallink.jobs import services
from tests.site.helpers import Person, Team


@pytest.fixture(autouse=True)
def _site(db, settings, monkeypatch, tmp_path):
    """Jobs wait in their rows until a test runs them. tests/live has the real worker."""
    monkeypatch.setattr(services, "_send", lambda job_id: None)
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture
def owner():
    return Person("owner", is_superuser=True)


@pytest.fixture
def team(owner):
    return Team(owner)
