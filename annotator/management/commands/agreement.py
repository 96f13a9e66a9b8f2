from argparse import ArgumentParser
from typing import Any

from annotator.agreement.measures import Agreement, Figures
from annotator.agreement_reports import corpus_agreement
from corpora.filters import counted
from corpora.services import corpus_named
from parallink.commands import ReportingCommand
from parallink.progress import Progress


class Command(ReportingCommand):
    help = "Measure agreement between annotators, for recognition and for linking."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--kb", metavar="NAME", help="compare links in this knowledge base only")

    def run(self, options: dict[str, Any], progress: Progress) -> Agreement:
        return corpus_agreement(corpus_named(options["corpus"]), options["kb"], progress)

    def show(self, result: Agreement) -> None:
        self.stdout.write(f"{counted(result.texts, 'text')} finished by two or more annotators.")
        steps = {"recognition": result.recognition, "linking": result.linking}
        self.table(
            ["", "items", "observed", "Cohen", "Fleiss", "alpha", "consistency", "span F1"],
            [
                [
                    name,
                    f"{f.items:,} {f.unit}",
                    f.observed,
                    f.cohen,
                    f.fleiss,
                    f.alpha,
                    f.consistency,
                    getattr(f, "f1", ""),
                ]
                for name, f in steps.items()
            ],
        )
        for name, figures in steps.items():
            if figures.undefined:
                self.stdout.write(f"Kappa for {name} is undefined: {figures.undefined}.")
        if result.pairs:
            self.table(
                ["pair", "texts", "span F1", "Cohen, recognition", "Cohen, linking"],
                [
                    [" and ".join(p.annotators), p.texts, p.f1, _kappa(p.recognition), _kappa(p.linking)]
                    for p in result.pairs
                ],
            )


def _kappa(figures: Figures) -> object:
    return figures.undefined or figures.cohen
