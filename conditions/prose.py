"""Reads Markdown safely: HTML stays text, and links lead only to the web, mail or stored files."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("js-default")
_OUTWARD = re.compile(r"https?://|mailto:", re.IGNORECASE)
_NOT_A_FILE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|#|$")
_NEW_TAB = {"target": "_blank", "rel": "noopener noreferrer"}


class Reference(NamedTuple):
    """What an image or a link points to."""

    target: str
    is_image: bool

    @property
    def is_file(self) -> bool:
        return not _NOT_A_FILE.match(self.target)


def references(markdown: str) -> Iterator[Reference]:
    for token in _inline(_PARSER.parse(markdown)):
        if token.type in ("image", "link_open"):
            yield Reference(unquote(_target(token)), token.type == "image")


def to_html(markdown: str, files: Mapping[str, str], address: Callable[[str], str]) -> str:
    """`files` gives each file's stored name. Any other image or link is left as its words."""
    tokens, is_linked = _PARSER.parse(markdown), False
    for token in _inline(tokens):
        target = _target(token)
        stored = files.get(unquote(target))
        if token.type == "image" and stored:
            token.attrs["src"] = address(stored)
        elif token.type == "image":
            token.type = "text"
        elif token.type == "link_open":
            is_linked = bool(stored or _OUTWARD.match(target))
            token.attrs |= {"href": f"file/{stored}" if stored else target, **_NEW_TAB}
        if token.type in ("link_open", "link_close"):
            token.hidden = not is_linked
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    # A wide table scrolls by itself, which a keyboard can do only if the table takes focus.
    return html.replace("<table>", '<table tabindex="0">')


def _inline(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or ())


def _target(token: Token) -> str:
    return str(token.attrs.get("src") or token.attrs.get("href") or "")
