"""Pages that belong to no app."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render


def absolute_url(request: HttpRequest, path: str) -> str:
    """An address to hand to someone else."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def _refusal(request: HttpRequest, status: int, code: str, heading: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": code, "message": message}, status=status)
    return render(request, "refused.html", {"heading": heading, "message": message}, status=status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "There is nothing at this address, or it has not been shared with you."
    return _refusal(request, 404, "not_found", "Not found", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = str(exception) or "Your role does not allow this."
    return _refusal(request, 403, "permission_denied", "Not allowed", message)


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "Go back, reload the page and try again. Parallink needs cookies to be allowed."
    return _refusal(request, 403, "form_expired", "This form has expired", message)


def api_reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html")
