import hashlib
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.core.cache import cache

from parallink.accounts.models import User

MAX_FAILURES = 10
LOCK_MINUTES = 5


class SignUpForm(auth_forms.UserCreationForm):
    class Meta(auth_forms.UserCreationForm.Meta):
        model = User
        fields = ("username",)
        help_texts = {"username": "Curators see this name beside your work. It cannot contain spaces."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].label = "Password again"
        self.fields["password2"].help_text = ""


class SignInForm(auth_forms.AuthenticationForm):
    """Stops password guessing: a name is locked for a while after too many failures."""

    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "Wrong name or password.",
    }

    def clean(self) -> dict[str, Any]:
        name = self.cleaned_data.get("username", "").casefold()
        key = f"sign-in:{hashlib.sha256(name.encode()).hexdigest()}"
        failures = cache.get(key, 0)
        if failures >= MAX_FAILURES:
            raise forms.ValidationError(f"Too many wrong passwords. Try again in {LOCK_MINUTES} minutes.")
        cache.set(key, failures + 1, LOCK_MINUTES * 60)
        cleaned = super().clean()
        if self.user_cache is not None:
            cache.delete(key)
        return cleaned


class PasswordForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].widget.attrs.pop("autofocus")
        self.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is the token for?")
