"""`contentEncoding` and `contentMediaType`, which the runtime asserts in draft-07 only."""

import base64
from collections.abc import Callable, Iterator
from typing import Any

from smllm_core.params.json_schema.json_text import JsonFault, compact, parse_json

_Codec = tuple[Callable[[str], bytes], Callable[[bytes], bytes]]
_CODECS: dict[str, _Codec] = {
    "base64": (base64.b64decode, base64.b64encode),
    "base64url": (base64.urlsafe_b64decode, base64.urlsafe_b64encode),
    "base32": (base64.b32decode, base64.b32encode),
    "base32hex": (base64.b32hexdecode, base64.b32hexencode),
    "base16": (base64.b16decode, base64.b16encode),
}


def failed_content(keywords: dict[str, Any], text: str) -> Iterator[str]:
    encoding, content = keywords.get("contentEncoding"), text
    if encoding is not None:
        if encoding not in _CODECS:
            return
        if (data := _decoded(_CODECS[encoding], text.upper() if encoding == "base16" else text)) is None:
            yield f'{compact(text)} is not compliant with "{encoding}" content encoding'
            return
        content = data.decode(errors="surrogateescape")
    if keywords.get("contentMediaType") == "application/json" and isinstance(parse_json(content), JsonFault):
        yield f'{compact(text)} is not compliant with "application/json" media type'


def _decoded(codec: _Codec, text: str) -> bytes | None:
    """Only the very text that encoding would give counts."""
    decode, encode = codec
    try:
        data = decode(text)
    except ValueError:
        return None
    return data if encode(data).decode() == text else None
