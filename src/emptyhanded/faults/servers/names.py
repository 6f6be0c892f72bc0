"""The DNS server of a network namespace: each name gets a loopback address of its own."""

import ipaddress
import socket
import struct

_FIRST_ADDRESS = ipaddress.IPv4Address("127.1.0.1")
_HEADER = 12
_TYPE_A = b"\x00\x01"
_ANSWERED = 0x8180  # A response, with recursion available and no error
_NAME_IN_QUESTION = 0xC00C


class Names:
    def __init__(self) -> None:
        self._addresses: dict[str, ipaddress.IPv4Address] = {}

    def name_of(self, address: str) -> str:
        known = list(self._addresses.items())
        return next((name for name, given in known if str(given) == address), address)

    def answer_one(self, server: socket.socket) -> None:
        query, asker = server.recvfrom(4096)
        labels, at = [], _HEADER
        while at < len(query) and (length := query[at]):
            labels.append(query[at + 1 : at + 1 + length].decode("ascii", "replace"))
            at += 1 + length
        record = b""
        if query[at + 1 : at + 3] == _TYPE_A:
            fresh = _FIRST_ADDRESS + len(self._addresses)
            address = self._addresses.setdefault(".".join(labels).lower(), fresh)
            record = struct.pack("!HHHIH", _NAME_IN_QUESTION, 1, 1, 60, 4) + address.packed
        header = query[:2] + struct.pack("!HHHHH", _ANSWERED, 1, bool(record), 0, 0)
        server.sendto(header + query[_HEADER : at + 5] + record, asker)
