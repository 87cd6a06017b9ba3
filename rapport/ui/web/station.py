"""A session with all that a browser needs beside it: the scene, and the voice."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rapport.errors import RapportError
from rapport.ui.session import Session
from rapport.ui.voice.audio import decode
from rapport.ui.voice.echo import Playback
from rapport.ui.voice.synthesis import spoken

if TYPE_CHECKING:
    from rapport.agent.agent import Decided
    from rapport.scene.diorama import Diorama
    from rapport.ui.voice.hearing import Utterance


@dataclass(eq=False)
class Station:
    session: Session
    diorama: Diorama
    listens: bool = True
    speaks: bool = True
    keep: Callable[[Utterance], None] = lambda _: None  # audio is stored only if this does it
    viewers: int = 0
    playing: Playback | None = None
    _spoken: dict[int, Playback] = field(default_factory=dict)

    def obey(self, said: Utterance, stops_seen: int) -> Future[Decided]:
        """`stops_seen` is the pilot's count of stops when the speech ended."""
        if self.session.robot.pilot.stops != stops_seen:
            raise RapportError("I was stopped while I made that out, so I have not acted on it.")
        times_s = {"speaking_s": said.speaking_s, "recognition_s": said.recognition_s}
        decided = self.session.say(said.text, "voice", said.confidence, None, **times_s)
        self.keep(said)
        return decided

    def speech(self, event_id: int) -> bytes:
        """A reply as a WAV file."""
        text = next((event.reply for event in self.session.events(event_id - 1) if event.id == event_id), "")
        if not (text and self.speaks):
            raise RapportError("There is no such reply to speak.")
        wav = spoken(text, self.session.robot.settings.voice.piper)
        self._spoken = dict([*self._spoken.items()][-8:]) | {
            event_id: Playback(text, decode(wav, whole=True))
        }
        return wav

    def play(self, event_id: int | None) -> None:
        """A page has begun to play this reply, or has fallen silent."""
        self.playing = self._spoken.get(event_id or 0)

    def left(self) -> None:
        self.viewers -= 1
        robot = self.session.robot
        if not self.viewers and robot.simulator is None and (robot.pilot.running or self.session.waiting):
            self.session.stop("disconnect")
