from django.contrib.auth.management.commands import changepassword

from parallink.commands import SiteCommand


class Command(SiteCommand, changepassword.Command):
    requires_migrations_checks = False
