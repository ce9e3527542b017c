"""A probe's filters as clauses, and the same tests on a document that OpenSearch lacks so far."""

from collections.abc import Iterable
from functools import cached_property

from facetrank.adapters.opensearch.filtering import Filterable, all_of, any_of, clause_of, none_of
from facetrank.adapters.opensearch.flavours import Json
from facetrank.adapters.opensearch.mapping import Mapping, token
from facetrank.config.collection import Config
from facetrank.fields import as_text, lookup
from facetrank.ports.index import Document
from facetrank.probe import Condition, Either, Labelled, Named, Probe, Worded
from facetrank.retrieval.values import label_terms
from facetrank.text import terms

Option = Condition | Labelled | Worded | Named

_NOTHING: Json = {"match_none": {}}


def filters(mapping: Mapping, probe: Probe) -> list[Json]:
    """The clauses that a document must all match to pass a probe's filters."""
    clauses = list(map(clause_of, probe.where))
    if probe.origins is not None:
        clauses.append({"terms": {"origin": [token(origin) for origin in probe.origins]}})
    return clauses + [_either(mapping, test) for test in probe.selection]


def passes(mapping: Mapping, probe: Probe, document: Document) -> bool:
    """Whether a document passes a probe's filters."""
    if probe.origins is not None and document.origin not in probe.origins:
        return False
    meets = _Tested(mapping.config, document).meets
    selected = (any(map(meets, test.options)) != test.negate for test in probe.selection)
    return all(map(meets, probe.where)) and all(selected)


def with_words(words: Iterable[str]) -> Json:
    """A clause for the documents that have one of some terms, in a text or in a label."""
    return {"terms": {"words": list(words)}}


def label_words(config: Config, document: Document) -> set[str]:
    """The terms of a document's labels."""
    return {
        term
        for dimension in config.of_kind("label")
        if dimension.code in document.layout
        for label in dimension.labels(lookup(document.fields, dimension.source))
        for term in label_terms(label)
    }


def _either(mapping: Mapping, test: Either) -> Json:
    some = any_of([_option(mapping, option) for option in test.options] or [_NOTHING])
    return none_of(some) if test.negate else some


def _option(mapping: Mapping, option: Option) -> Json:
    match option:
        case Worded():
            return all_of([with_words([term]) for term in option.terms])
        case Labelled(code, labels):
            return {"terms": {mapping.field(code): [token(code, label) for label in labels]}}
        case Named():
            return {"terms": {"id": option.ids}}
    return clause_of(option)


class _Tested:
    def __init__(self, config: Config, document: Document) -> None:
        self._config, self._document = config, document

    def meets(self, option: Option) -> bool:
        match option:
            case Worded():
                return self._words.issuperset(option.terms)
            case Labelled():
                dimension = self._config.by_code[option.dimension]
                own = dimension.labels(lookup(self._document.fields, dimension.source))
                return not set(own).isdisjoint(option.labels)
            case Named():
                return self._document.id in option.ids
        return self._filterable.meets(option)

    @cached_property
    def _filterable(self) -> Filterable:
        return Filterable(self._document.fields)

    @cached_property
    def _words(self) -> set[str]:
        found = label_words(self._config, self._document)
        for dimension in self._config.of_kind("text"):
            text = as_text(lookup(self._document.fields, dimension.source))
            for start, end in self._document.layout.get(dimension.code, ()):
                found.update(terms(text[start:end]))
        return found
