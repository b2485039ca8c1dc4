"""Keeps users from reaching, through a mail account or a link, hosts that only this server can reach."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network
ANYWHERE = (ip_network("0.0.0.0/0"), ip_network("::/0"))
# NAT64 and the old IPv4-compatible form both end in an IPv4 address.
_ENDING_IN_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"))


class NotPermitted(Exception):
    """The host has an address that is neither public nor allowed."""


def resolve(host: str, allowed: Sequence[Network]) -> list[str]:
    """The host's addresses. Connect to these, not to the name again.

    Raises `NotPermitted`, or for a name that cannot be found `OSError` or `ValueError`.
    """
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(is_permitted(address, allowed) for address in addresses):
        raise NotPermitted
    return addresses


def is_permitted(address: str, allowed: Sequence[Network]) -> bool:
    given = ip_address(address)
    reached = _unwrapped(given)
    is_public = (
        reached.is_global and not reached.is_multicast and not getattr(reached, "is_site_local", False)
    )
    return is_public or any(given in network or reached in network for network in allowed)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if any(address in network for network in _ENDING_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
