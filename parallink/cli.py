"""The `parallink` command."""

import io
import os
import sys

from parallink import __version__

OVERVIEW = """\
Parallink builds multilingual entity-linking corpora.

  parallink serve                        start the site and its worker
  parallink import CORPUS PATH...        add files, folders or zips to a corpus
  parallink export CORPUS --output PATH  write a corpus as JSONL or NIF
  parallink stats CORPUS                 count documents, mentions and links
  parallink agreement CORPUS             measure how far the annotators agree
  parallink vote CORPUS                  write the gold from finished work
  parallink align CORPUS                 align the sentences of translations
  parallink project CORPUS --from L      carry one language's gold into the others
  parallink validate CORPUS              check that all languages have the same entities
  parallink kb build|import|search ...   make or search a local knowledge base
  parallink changepassword NAME          set a forgotten password

`parallink COMMAND --help` lists a command's options."""


def main() -> None:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments in ([], ["-h"], ["--help"]):
        print(OVERVIEW)
    elif arguments == ["--version"]:
        print(__version__)
    else:
        os.environ["DJANGO_SETTINGS_MODULE"] = "parallink.settings"
        from django.core.management import execute_from_command_line

        execute_from_command_line(["parallink", *arguments])
