"""Read which symbols an object file needs."""

import struct
from pathlib import Path

from porter.errors import PorterError

_SYMBOL_TABLE = 2


def undefined_symbols(path: Path) -> set[str]:
    data = path.read_bytes()
    if not data.startswith(b"\x7fELF\x02\x01"):
        raise PorterError(
            "the compiler made no 64-bit little-endian ELF object. porter needs such a Linux host,"
            " and no option such as -flto or -ptx."
        )
    start, entry_size, count = struct.unpack_from("<Q10xHH", data, 0x28)

    def section(index: int) -> tuple[int, ...]:
        """Its type, offset, size and linked section."""
        return struct.unpack_from("<4xI16xQQI", data, start + index * entry_size)

    names = set()
    for kind, offset, size, link in map(section, range(count or section(0)[2])):
        if kind == _SYMBOL_TABLE:
            strings = section(link)[1]
            for name, defined_in in struct.iter_unpack("<I2xH16x", data[offset : offset + size]):
                if name and not defined_in:
                    end = data.index(b"\0", strings + name)
                    names.add(data[strings + name : end].decode(errors="replace"))
    return names
