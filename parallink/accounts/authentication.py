from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from parallink.accounts.models import User
from parallink.accounts.services import token_digest


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        try:
            return User.objects.get(tokens__digest=token_digest(secret.strip()), is_active=True), None
        except User.DoesNotExist:
            raise AuthenticationFailed("This token is wrong or has been revoked.") from None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
