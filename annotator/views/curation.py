"""The curator's pages on texts: comments, and all layers of one text."""

from itertools import groupby

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.comments import remark_of, remarks_of
from annotator.curation.comparison import comparison_of
from corpora.access import Can
from corpora.models import Corpus
from corpora.views.pages import corpus_page
from parallink.accounts.views import UserRequest

SENTENCES_PER_PAGE = 40


@corpus_page(Can.CURATE)
def comments(request: UserRequest, corpus: Corpus) -> HttpResponse:
    page = Paginator(remarks_of(corpus), 50).get_page(request.GET.get("page"))
    context = {"corpus": corpus, "tab": "comments", "page": page, "remarks": [remark_of(row) for row in page]}
    return render(request, "annotator/comments.html", context)


@corpus_page(Can.CURATE)
def comparison(request: UserRequest, corpus: Corpus, text_id: int) -> HttpResponse:
    text = get_object_or_404(corpus.texts.select_related("document", "revision"), pk=text_id)
    compared, content, sentences = comparison_of(corpus, text), text.revision.content, text.revision.sentences
    spans = {number: list(found) for number, found in groupby(compared.spans, lambda span: span.sentence)}
    page = Paginator(range(len(sentences)), SENTENCES_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(content[slice(*sentences[number])], spans.get(number, [])) for number in page]
    context = {"corpus": corpus, "tab": "disputes", "text": text, "layers": compared.layers, "page": page}
    return render(request, "annotator/comparison.html", context | {"rows": rows})
