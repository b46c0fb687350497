"""Make a module of LLVM's object file, for data that lie at a given address in a shared memory.

A kernel is one object file, with no function whose address is taken. So
all that is left for a linker to do is to move its data.
"""

import io
from collections.abc import Iterator

_HEADER_SIZE = 8
_CUSTOM, _DATA, _DATA_COUNT = 0, 11, 12  # The kinds of sections.
_ADDRESS_LEB, _ADDRESS_SLEB, _ADDRESS_I32 = 3, 4, 5  # The kinds of relocations that name data.
_LEB_SIZE = 5  # LLVM pads each number that a linker may change to this size.


class _Reader(io.BytesIO):
    def number(self) -> int:
        """Read a number in LEB128. A negative one comes out wrong, but is passed over."""
        byte = self.read(1)[0]
        return byte if byte < 0x80 else byte & 0x7F | self.number() << 7

    def sized(self) -> bytes:
        return self.read(self.number())


def data_size(content: bytes) -> int:
    """Return how many bytes an object file's data take."""
    return len(_image(dict(_sections(content)).get(_DATA, b"\0")))


def linked(content: bytes, address: int) -> tuple[bytes, bytes]:
    """Return the module, and the data that it expects at the address."""
    sections = [(kind, bytearray(payload)) for kind, payload in _sections(content)]
    for kind, payload in sections:
        reader = _Reader(payload)
        if kind == _CUSTOM and reader.sized().startswith(b"reloc."):
            _relocate(sections[reader.number()][1], reader, address)
    kept = (each for each in sections if each[0] not in (_CUSTOM, _DATA, _DATA_COUNT))
    module = b"".join(bytes([kind]) + _padded(len(payload)) + payload for kind, payload in kept)
    return content[:_HEADER_SIZE] + module, _image(dict(sections).get(_DATA, b"\0"))


def _sections(content: bytes) -> Iterator[tuple[int, bytes]]:
    reader = _Reader(content[_HEADER_SIZE:])
    while kind := reader.read(1):
        yield kind[0], reader.sized()


def _image(data_section: bytes | bytearray) -> bytes:
    """Return the segments of data, each at its offset."""
    image = io.BytesIO()
    reader = _Reader(data_section)
    for _ in range(reader.number()):
        reader.read(2)  # The flags, and `i32.const`.
        image.seek(reader.number())
        reader.read(1)  # `end`
        image.write(reader.sized())
    return image.getvalue()


def _relocate(section: bytearray, relocations: _Reader, address: int) -> None:
    """Add the address to each one in the section, which LLVM has counted from 0."""
    for _ in range(relocations.number()):
        kind, offset, _symbol = (relocations.number() for _ in range(3))
        if kind not in (_ADDRESS_LEB, _ADDRESS_SLEB, _ADDRESS_I32):
            continue
        relocations.number()  # The addend, which LLVM has added already.
        if kind == _ADDRESS_I32:
            moved = (int.from_bytes(section[offset : offset + 4], "little") + address) % 2**32
            section[offset : offset + 4] = moved.to_bytes(4, "little")
        else:
            moved = (_Reader(section[offset : offset + _LEB_SIZE]).number() + address) % 2**32
            is_negative = kind == _ADDRESS_SLEB and moved >= 2**31
            section[offset : offset + _LEB_SIZE] = _padded(moved - 2**32 * is_negative)


def _padded(number: int) -> bytes:
    """Return a number in LEB128, padded."""
    *first, last = (number >> 7 * place & 0x7F for place in range(_LEB_SIZE))
    return bytes([*(each | 0x80 for each in first), last])
