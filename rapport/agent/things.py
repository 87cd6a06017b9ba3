"""Grounds a phrase in the object map as well as the floor plan: "the red chair", "the bin by the desk"."""

from dataclasses import replace

from rapport.agent.names import Names, words_of
from rapport.agent.places import Match, Places, Viewpoint
from rapport.control.catalogue import chosen
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Pose
from rapport.control.sight import Count, Describe, Explore, Find, LastSeen, Photo
from rapport.control.speech import Ask
from rapport.control.steps import Face, GoTo, Step, Steps
from rapport.perception.query import wanted_by

_BUILDING = {"house", "building", "flat", "apartment", "home", "floor", "everywhere", "anywhere"}
_WHOLE = {"whole", "entire", "this", "in"}
_PRONOUNS = {"it", "that", "that one", "them"}
_THIS_ROOM = {("room",), ("this", "room"), ("here",)}


class Things(Places):
    """An object that the camera has named is a place too, under its label in the catalogue."""

    def __init__(self, names: Names, eyes: Eyes) -> None:
        super().__init__(eyes.catalogue.floor, names)
        self._eyes, self._catalogue = eyes, eyes.catalogue

    def find(self, phrase: str, view: Viewpoint) -> Match | None:
        labels, wanted = self._catalogue.labels(), wanted_by(phrase)
        if phrase in labels:
            return Match([phrase])
        place = super().find(phrase, view)
        if place and place.sure:
            return place
        if wanted.noun == "room" and wanted.anchor:  # "the room with the sofa"
            rooms = [self._catalogue.room_of(labels[label]) for label in self._seen(wanted.anchor, view)]
            return Match(list(dict.fromkeys(rooms))) if rooms else place
        if seen := self._seen(phrase, view):
            return Match(seen, every=wanted.several)
        return None if wanted.kind else place

    def among_options(self, phrase: str, view: Viewpoint) -> Match | None:
        if phrase in view.options:
            return Match([phrase])
        if not set(view.options) <= self.floor.things.keys():
            return super().among_options(phrase, view)
        seen = self._seen(phrase, view, view.options)
        if seen and len(seen) < len(view.options):
            return Match(seen)
        return super().among_options(phrase, view) or (Match(seen) if seen else None)

    def recast(self, step: Step, view: Viewpoint) -> Steps | None:
        """What a step comes to, given whether its words name a room or a thing. None if it stands as it is."""
        match step:
            case Find() | Explore() | Describe() | Count() if any(map(self._is_building, step.targets)):
                return (
                    step.changed(targets=() if isinstance(step, Find | Explore) else tuple(self.floor.rooms)),
                )
            case GoTo() | Face() if self._needs_a_look(step.target, view):
                thing, rooms = self._with_rooms(step.target, view)
                return (Find(thing=thing, targets=rooms, purpose=step.skill),)
            case Describe(targets=(phrase,)) if self._needs_a_look(phrase, view):  # "what's on the counter?"
                thing, rooms = self._with_rooms(phrase, view)
                return Find(thing=thing, targets=rooms), Count(thing=f"things on {thing}")
            case Find(target=None) | LastSeen(target=None) | Count() | Photo(thing=str()):
                return self._about(step, str(step.thing), view)
        return None

    def _about(self, step: Find | LastSeen | Count | Photo, phrase: str, view: Viewpoint) -> Steps | None:
        if phrase.lower() in _PRONOUNS and view.recent:
            return (step.changed(thing=view.recent[-1]),)
        if self._is_place(phrase, view):
            return _about_place(step, phrase)
        thing, rooms = self._with_rooms(phrase, view)
        if rooms and isinstance(step, Find | Count):
            return (step.changed(thing=thing, targets=step.targets or rooms),)
        if isinstance(step, Count | Photo):
            return None
        place = " or ".join(getattr(step, "targets", ()))
        seen = self._seen(whole := f"{phrase} in {place}" if place else phrase, view)
        if isinstance(step, LastSeen):  # so that "go there" can follow
            return (step.changed(target=seen[0]),) if len(seen) == 1 else None
        if not seen or self._needs_a_look(whole, view):
            return None
        if step.purpose:
            return ((GoTo if step.purpose == "go_to" else Face)(target=whole),)
        return None if wanted_by(phrase).several else (step.changed(target=whole),)

    def _seen(self, phrase: str, view: Viewpoint, options: tuple[str, ...] = ()) -> list[str]:
        """The labels of the objects that `phrase` could mean, the nearest first."""
        thing, rooms = self._with_rooms(phrase, view)
        wanted, pose, labels = wanted_by(thing), Pose(*view.at, view.yaw), self._catalogue.labels()
        if not wanted.noun:  # "the red one" is one of those just spoken of
            options = options or tuple(name for name in view.options if name in labels)
            if not (options or wanted.colours) or not (
                wanted.colours or wanted.choices or wanted.anchor or rooms
            ):
                return []
        names = {one.number: label for label, one in labels.items()}
        names = {self._catalogue.number_of(label): label for label in options} or names
        among = [one for one in self._catalogue.present(rooms) if one.number in names]
        return [
            names[one.number] for one in chosen(self._catalogue.matching(wanted, pose, among), wanted, pose)
        ]

    def _with_rooms(self, phrase: str, view: Viewpoint) -> tuple[str, tuple[str, ...]]:
        """Parts "the sink in the bathroom" or "the kitchen table" into the thing, and the rooms that it may be in."""
        thing, joint, place = f" {phrase}".rpartition(" in ")
        if not joint:
            place = wanted_by(phrase).qualifier
            thing = phrase.lower().replace(f"{place} ", "", 1)
        match = super().find(place, view) if place and thing.strip() != phrase.lower() else None
        if match and match.sure and set(match.names) <= self.floor.rooms.keys():
            return thing.strip() or "one", tuple(match.names)
        return phrase, ()

    def _needs_a_look(self, phrase: str, view: Viewpoint) -> bool:
        """It names a thing that has not been seen, or "the nearest" before this room has been looked round."""
        wanted, place = wanted_by(phrase), super().find(phrase, view)
        if not wanted.kind or (place and place.sure) or phrase in self._catalogue.labels():
            return False
        unknown_here = not self._eyes.knows(str(self.floor.room_at(view.at)))
        return not self._seen(phrase, view) or ("nearest" in wanted.choices and unknown_here)

    def _is_place(self, phrase: str, view: Viewpoint) -> bool:
        """Here "the toilet" is a thing, unless a room has that very name."""
        words = words_of(phrase)
        if words in _THIS_ROOM or self.names.exactly(words, self.names.all):
            return True
        wanted = wanted_by(phrase)
        place = super().find(phrase, replace(view, recent=(), options=())) if wanted.needs_model else None
        return bool(place and place.sure)

    def _is_building(self, phrase: str) -> bool:
        words = set(words_of(phrase)) - _WHOLE
        return bool(words) and words <= _BUILDING and not self.names.exactly(words_of(phrase), self.names.all)


def _about_place(step: Find | LastSeen | Count | Photo, place: str) -> Steps:
    here = words_of(place) in _THIS_ROOM
    match step:
        case Photo():
            return (Photo(),) if here else (GoTo(target=place), Photo())
        case Find():
            return (GoTo(target=place),)
    return (Ask(about="rooms" if isinstance(step, Count) else "place", targets=() if here else (place,)),)
