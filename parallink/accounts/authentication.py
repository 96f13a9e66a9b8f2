from typing import Any

from django.db.models import QuerySet
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from parallink.accounts.models import User
from parallink.accounts.services import token_digest
from parallink.prepared import Prepared, columns, instance


@Prepared
def _holders(digest: str) -> QuerySet[Any, Any]:
    return User.objects.filter(tokens__digest=digest, is_active=True).values_list(*columns(User))


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        for row in _holders(token_digest(secret.strip())):
            return instance(User, iter(row)), None
        raise AuthenticationFailed("This token is wrong or has been revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
