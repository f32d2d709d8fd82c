import secrets

from evalhub.accounts.instances import create_instance
from evalhub.accounts.keys import create_key
from evalhub.accounts.models import SERVER
from evalhub.accounts.roles import Role


def create_keys(instance):
    return {role: create_key(instance=instance, role=role, actor=SERVER)[1] for role in Role.values}


def print_tenants(count):
    for _ in range(count):
        instance = create_instance(f"team-{secrets.token_hex(4)}")
        print(instance.name, *(f"{role}={key}" for role, key in create_keys(instance).items()))
