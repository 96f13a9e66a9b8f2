import hashlib
import secrets

from django.urls import reverse
from django.utils.crypto import salted_hmac

from parallink.accounts.models import Token, User


def setup_key() -> str | None:
    """The secret of the first-account link. There is none once anyone has an account."""
    return None if User.objects.exists() else salted_hmac("setup", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    key = setup_key()
    return key and reverse("setup", args=[key])


def token_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def token_create(*, user: User, name: str) -> tuple[Token, str]:
    """Return the token and its secret, which cannot be shown again."""
    secret = f"plk_{secrets.token_urlsafe(30)}"
    return Token.objects.create(user=user, name=name, digest=token_digest(secret)), secret


def token_revoke(*, user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()
