"""What a caller may see of a collection."""

from typing import Any

from facetrank.config.access import Access, is_within
from facetrank.config.collection import Config
from facetrank.errors import AccessError
from facetrank.fields import Fields, items, lookup
from facetrank.model.caller import Caller
from facetrank.probe import AnyOf, Condition


def rights(access: Access | None, caller: Caller | None) -> list[Condition]:
    """The conditions that a document must meet to be seen. One with no keys admits nothing."""
    if access is None:
        return []
    if caller is None:
        raise AccessError(
            "the collection has an `access` section, so say who asks: caller=Caller(groups=..., "
            "tenant=...), or Caller.owner()"
        )
    found: list[Condition] = []
    if access.tenant_field and not (caller.is_owner and caller.tenant is None):
        found.append(AnyOf(access.tenant_field, [caller.tenant] if caller.tenant else []))
    if access.groups_field and not caller.is_owner:
        groups = {*caller.groups, access.public_group}
        found.append(AnyOf(access.groups_field, sorted(filter(None, groups))))
    return found


def allows(conditions: list[Condition], fields: Fields) -> bool:
    """Whether a marked document meets the conditions of `rights`."""
    return all(
        isinstance(condition, AnyOf)
        and any(name in condition.keys for name in items(lookup(fields, condition.field)))
        for condition in conditions
    )


def sees_all(config: Config, caller: Caller) -> bool:
    """Whether no document of a collection is kept from a caller."""
    return not rights(config.access, caller)


def withheld(config: Config, caller: Caller | None) -> list[str]:
    """The fields that a caller may neither read nor filter by."""
    if config.access is None or (caller and caller.is_owner):
        return config.hidden_fields
    return config.hidden_fields + config.access.fields


def without(value: Any, names: list[str], prefix: str = "") -> Any:
    """A document's fields less some, wherever they are nested: in lists of objects too."""
    if prefix and not any(is_within(name, [prefix[:-1]]) for name in names):
        return value
    if isinstance(value, list):
        return [without(item, names, prefix) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: without(inner, names, f"{prefix}{name}.")
        for name, inner in value.items()
        if not is_within(prefix + name, names)
    }


def disclosed(config: Config, caller: Caller) -> Config:
    """A configuration as a caller may read it: only the owner of all learns what is withheld."""
    return config if sees_all(config, caller) else redacted(config)


def redacted(config: Config) -> Config:
    """A configuration as those read it from whom some documents are kept."""
    unpinned = config.searching.model_copy(update={"pins": []})  # a pin names documents
    return config.model_copy(update={"access": None, "hidden_fields": [], "searching": unpinned})
