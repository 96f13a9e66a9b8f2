"""How a page gets its corpus."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from corpora import access

View = Callable[..., HttpResponseBase]


def corpus_page(ability: access.Can) -> Callable[[View], View]:
    """Give the view the corpus in place of its slug. A visitor who may not have it is asked to sign in."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            try:
                corpus = access.corpus_get(request.user, slug, ability)
            except (Http404, PermissionDenied):
                if request.user.is_authenticated:
                    raise
                return redirect_to_login(request.get_full_path())
            return view(request, corpus, **kwargs)

        return page

    return decorate
