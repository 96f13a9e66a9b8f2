from django.apps import AppConfig
from django.db.backends.signals import connection_created

from parallink.turnstile import turnstile_install


class SiteConfig(AppConfig):
    name = "parallink"

    def ready(self) -> None:
        connection_created.connect(turnstile_install)
