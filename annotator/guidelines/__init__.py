"""Starter guidelines, for an owner to adapt."""

from importlib.resources import files

from corpora.variants import VARIANTS


def starter_guidelines() -> dict[str, str]:
    folder = files(__package__)
    shared = folder.joinpath("linking.md").read_text("utf-8")
    return {name: f"{folder.joinpath(f'{name}.md').read_text('utf-8')}\n{shared}" for name in VARIANTS}
