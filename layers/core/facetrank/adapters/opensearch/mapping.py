"""The fields of an OpenSearch index. They depend on the dimensions, never on the documents.

An entry is one version of a document or, if it has no `key`, one label with its vector.
"""

from base64 import urlsafe_b64encode
from hashlib import blake2b

from facetrank.adapters.opensearch.flavours import Flavour, Json
from facetrank.config.collection import Config

IS_DOCUMENT = {"exists": {"field": "key"}}
IS_LABEL = {"exists": {"field": "label"}}

_KEYWORD = {"type": "keyword"}
_ONLY_SEARCHED = {"type": "keyword", "doc_values": False}
# Read through doc values, so that no search parses `_source` and its vectors in digits.
_PACKED = {"type": "binary", "doc_values": True}
_PASSAGES = {
    "type": "nested",
    "properties": {
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "length": {"type": "integer"},
    },
}
# One for each field of a document, for counting and sorting by it. The values are not indexed,
# or a sort would use the index to skip documents, which goes wrong for nested ones.
_CELLS = {
    "type": "nested",
    "properties": {
        "field": _ONLY_SEARCHED,
        "text": {"type": "keyword", "index": False},
        "number": {"type": "double", "index": False},
        "date": {"type": "double", "index": False},
    },
}
_COMMON = {
    "key": _KEYWORD,  # names the version
    "id": _KEYWORD,
    "origin": _ONLY_SEARCHED,
    "facts": _KEYWORD,  # what `Contents` counts
    "values": _ONLY_SEARCHED,  # every field's values, for AnyOf
    "ranges": {"type": "ip", "doc_values": False},  # every field's numbers and dates, for Between
    "cells": _CELLS,
    "words": _ONLY_SEARCHED,  # the terms of all texts and labels, for Worded
    "parts": _KEYWORD,  # the digests of embedded texts
    "label": _KEYWORD,
    "body": _PACKED,
}


def token(*parts: str) -> str:
    """A short keyword for strings of any length and content."""
    joined = "\0".join(parts).encode(errors="surrogatepass")
    return urlsafe_b64encode(blake2b(joined, digest_size=12).digest()).decode()


class Mapping:
    """Names the fields of dimensions by number, since a code may hold any character."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._numbers = {code: number for number, code in enumerate(sorted(config.by_code))}

    def field(self, code: str) -> str:
        """The field that a dimension is searched in."""
        return f"d{self._numbers[code]}"

    def column(self, code: str) -> str:
        """The field that a text or vector dimension is measured from."""
        return f"m{self._numbers[code]}"

    def is_text(self, code: str) -> bool:
        """Whether a dimension's field holds passages."""
        return self.config.by_code[code].kind == "text"

    def definition(self, flavour: Flavour) -> Json:
        """The body that creates the index, without its k-NN fields."""
        fields: Json = dict(_COMMON)
        searched = {"text": _PASSAGES, "label": _KEYWORD}
        for code, dimension in self.config.by_code.items():
            if dimension.kind != "vector":
                fields[self.field(code)] = searched.get(dimension.kind or "", {"type": "double"})
            if dimension.kind in ("text", "vector"):
                fields[self.column(code)] = _PACKED
        settings: Json = {"knn": True}
        mappings: Json = {"dynamic": "strict", "properties": fields}
        if not flavour.is_serverless:
            # Writers refresh when they need to, and nothing reads `_source`.
            settings |= {"refresh_interval": "30s", "auto_expand_replicas": "0-1"}
            mappings["_source"] = {"enabled": False}
        return {"settings": {"index": settings}, "mappings": mappings}

    def vector_fields(self, sizes: dict[str, int], flavour: Flavour) -> Json:
        """The body that adds k-NN fields, whose sizes only the first vectors tell."""
        fields = {}
        for code, size in sizes.items():
            # On unit vectors this is the cosine, and every engine and version has it.
            vector = {"type": "knn_vector", "dimension": size, "space_type": "innerproduct"}
            vector |= flavour.vector_options
            passages = {"type": "nested", "properties": {"vector": vector}}
            fields[self.field(code)] = passages if self.is_text(code) else vector
        return {"properties": fields}
