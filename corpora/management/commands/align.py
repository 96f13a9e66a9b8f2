from argparse import ArgumentParser
from typing import Any

from corpora.alignment.documents import parallel_texts
from corpora.alignment.services import AlignReport, encoder_load, parallel_check, texts_align
from corpora.filters import counted
from corpora.services import corpus_named
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Align the sentences of each document's texts. Imported and corrected groups stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--encoder", metavar="MODEL", help="such as sentence-transformers/LaBSE")

    def run(self, options: dict[str, Any], progress: Progress) -> AlignReport:
        corpus, encoder = corpus_named(options["corpus"]), options["encoder"]
        parallel_check(corpus)
        encoder_load(encoder)
        return texts_align(corpus=corpus, texts=parallel_texts(corpus), encoder=encoder, progress=progress)

    def show(self, result: AlignReport) -> None:
        self.stdout.write(
            f"Aligned {counted(result.documents, 'document')} in {counted(result.groups, 'group')}: "
            f"{result.one_to_one:,} one to one, {result.doubtful:,} doubtful."
        )
        for remark in result.remarks():
            self.stdout.write(remark)
