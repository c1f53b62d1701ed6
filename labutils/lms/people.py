"""A student as a grade file or a roster lists them."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    """`logins` are user names, e-mail addresses and student numbers."""

    name: str = ""
    lms_id: str = ""
    logins: tuple[str, ...] = ()
    group: str = ""
    # What the LMS calls them under blind marking.
    alias: str = ""

    @property
    def label(self) -> str:
        known_as = self.lms_id or next(iter(self.logins), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


def name_key(name: str) -> str:
    """Keep a name's letters and digits, in lower case, which is all that some downloads do."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] in "LMN")


def name_keys(name: str) -> set[str]:
    """Return a name's key as written, and with the family name moved to the other end."""
    before, _, after = name.partition(",") if "," in name else name.rpartition(" ")
    return {name_key(name), name_key(after + before)} - {""}
