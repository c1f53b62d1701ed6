"""Finding whose work is whose in a list of people, without ever choosing between two."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.people import Person, name_key, name_keys
from labutils.lms.sheets.numbers import plain_id
from labutils.lms.systems import SYSTEMS


@dataclass(frozen=True)
class Found:
    """The places in the list that may be someone's."""

    possible: set[int]
    is_doubtful: bool = False

    @property
    def only(self) -> int | None:
        return min(self.possible) if len(self.possible) == 1 and not self.is_doubtful else None


class Directory:
    """`system` is the one whose ids the list has; by default, the one that the work came from."""

    def __init__(self, people: list[Person], system: str = "") -> None:
        self._people, self._system = people, system
        self._by_id = self._index(lambda person: [plain_id(person.lms_id)])
        self._by_login = self._index(lambda person: map(plain_id, person.logins))
        self._by_name = self._index(_names)
        self._by_group = self._index(lambda person: [person.group])
        self._groups = defaultdict(set)
        for group in self._by_group:
            self._groups[name_key(group)].add(group)

    def find(self, identity: LmsIdentity, student: str = "") -> Found:
        """Go by the LMS's id, then by login, and only then by name."""
        name = identity.name or student
        named = self._by_name.get(name_key(name), set())
        if identity.lms_id and self._system in ("", identity.system):
            if found := self._by_id.get(plain_id(identity.lms_id)):
                if SYSTEMS[identity.system].ids_may_be_groups:
                    return Found(found, not all(_agree(identity, self._people[n]) for n in found))
                return Found(found, bool(named) and not found <= named)
            # Whoever has another id is only a namesake.
            named = {n for n in named if not self._people[n].lms_id}
        logins = [self._by_login.get(plain_id(login)) for login in (*identity.logins, name)]
        return Found(next(filter(None, logins), named))

    def group_named(self, identity: LmsIdentity) -> str:
        """Return the group that the work is filed under, if it is."""
        # Brightspace may add who sent it, and Blackboard puts it in place of the user name.
        for name in (identity.name, identity.name.partition(" - ")[0], *identity.logins):
            if name in self._by_group:
                return name
            if name_key(name) and len(groups := self._groups.get(name_key(name), ())) == 1:
                return min(groups)
        return ""

    def members(self, group: str) -> list[int]:
        return sorted(self._by_group[group])

    def _index(self, keys: Callable[[Person], Iterable[str]]) -> dict[str, set[int]]:
        index = defaultdict(set)
        for place, person in enumerate(self._people):
            for key in filter(None, keys(person)):
                index[key].add(place)
        return dict(index)


def _names(person: Person) -> set[str]:
    # Some sites put the user name before the name in their downloads.
    keys = name_keys(person.name)
    return keys | {name_key(login) + key for login in person.logins for key in keys}


def _agree(identity: LmsIdentity, person: Person) -> bool:
    """Tell whether a name in a download is this person's, rather than some group's."""
    key = name_key(identity.name)
    if not key or key == name_key(person.alias):
        return True
    if not person.name:
        return not person.group
    # Before Moodle 4.1, the name of a group or a class may come first.
    return key.endswith(tuple(name_keys(person.name)))
