from collections.abc import Callable

from django.db import transaction

from evalhub.accounts.models import Instance

DEFAULT_INSTANCE = "default"

_initializers: list[Callable[[Instance], None]] = []


def register_instance_initializer(initialize: Callable[[Instance], None]) -> None:
    """`initialize` runs in the transaction that creates each instance."""
    _initializers.append(initialize)


def create_instance(name: str) -> Instance:
    instance = Instance(name=name)
    instance.full_clean()
    with transaction.atomic():
        instance.save()
        for initialize in _initializers:
            initialize(instance)
    return instance
