"""How the interface takes input, so that the game does not also see it."""

from mainframe_ecs.components.input.controls import Controls, current_of
from mainframe_ecs.components.input.events import PRESSED, STILL, Detail, EventKind, InputEvent, Sample
from mainframe_ecs.components.input.layout import key_in_layout


class Claims:
    """The interface's side of a world's input. It has no state: who owns a held key is part of each tick's sample."""

    def __init__(self, controls: Controls) -> None:
        self._current = current = current_of(controls)
        bindings = current.feed.bindings
        bindings.add_interface_defaults()
        current.feed.note_rebinding()
        current.detail()
        if not current.is_replayed:  # this tick's keys came before their actions were bound
            detail = current.sample.detail
            events = [each._replace(actions=bindings.actions_of(each.key) or each.actions) for each in detail.events]
            held = [each._replace(actions=bindings.actions_of(each.key) or each.actions) for each in detail.held]
            current.amend(detail._replace(events=tuple(events), held=tuple(held)))

    @property
    def events(self) -> tuple[InputEvent, ...]:
        """All of this tick's, in order, taken or not."""
        return self._current.sample.detail.events

    @property
    def wheel(self) -> tuple[float, float]:
        return self._current.sample.wheel

    def is_down(self, key: str) -> bool:
        return any(each.key == key and each.strength >= PRESSED for each in self._current.sample.detail.held)

    def is_held(self, action: str) -> bool:
        return any(action in each.actions and each.strength >= PRESSED for each in self._current.sample.detail.held)

    def shortcut(self, event: InputEvent) -> str:
        """Return the letter on the player's layout of a key that came with Control or Command, or else ""."""
        is_command = "Control" in event.modifiers or "Meta" in event.modifiers
        is_alt_gr = "Alt" in event.modifiers  # Windows reports that key as Control and Alt
        if not is_command or is_alt_gr or len(event.key) != 1 or event.kind is EventKind.RELEASE:
            return ""
        layout = dict(self._current.sample.detail.layout)
        return key_in_layout(event.key, lambda code: layout.get(event.key))

    def take(self, event: InputEvent) -> None:
        """Hide an event from the game. A press hides its key until that is let go, and the character that it typed.

        The release of a key whose press the game saw cannot be taken, or the key would stick.
        """
        current = self._current
        detail = current.seen.detail
        if event.kind is EventKind.RELEASE or event.index in detail.taken:
            return
        taken = {event.index} | _typed_by(event, detail)
        if event.kind is not EventKind.PRESS:
            current.seen = current.seen._replace(detail=detail._replace(taken=detail.taken | taken))
            return
        later = [each for each in detail.events[event.index + 1 :] if each.source == event.source]
        next_press = next((each.index for each in later if each.kind is EventKind.PRESS), None)
        taken |= {each.index for each in later if next_press is None or each.index < next_press}
        held = detail.held
        if next_press is None:
            held = tuple([each._replace(is_taken=True) if each.source == event.source else each for each in held])
            if not current.is_replayed:
                current.feed.take(event.source)
        seen = current.seen._replace(detail=detail._replace(taken=detail.taken | taken, held=held))
        for action in event.actions:
            seen = _reconsidered(seen, action)
        current.seen = seen

    def take_wheel(self) -> None:
        """Hide this tick's turn of the wheel, and the taps that it would still give."""
        self._current.seen = self._current.seen._replace(wheel=STILL)
        self._current.feed.wheel.forget()
        for event in self.events:
            if event.key.startswith("Wheel"):
                self.take(event)


def _typed_by(event: InputEvent, detail: Detail) -> set[int]:
    """Return the index of the text that a key typed, if it did."""
    types = len(event.key) == 1 or event.key == "Space"
    following = detail.events[event.index + 1 : event.index + 2]
    return {each.index for each in following if types and each.kind is EventKind.TEXT}


def _reconsidered(sample: Sample, action: str) -> Sample:
    """Return a sample in which an action follows only from the keys that have not been taken."""
    detail = sample.detail
    held = {each.source: each.strength for each in detail.held if action in each.actions and not each.is_taken}
    down = {source for source, strength in held.items() if strength >= PRESSED}
    is_pressed = False
    is_released = False
    changes = [each for each in detail.untaken(EventKind.PRESS, EventKind.RELEASE) if action in each.actions]
    for event in reversed(changes):  # undoing each shows whether another key was down at that moment
        if event.kind is EventKind.PRESS:
            down.discard(event.source)
            is_pressed |= not down
        else:
            is_released |= not down
            down.add(event.source)
    strength = max(held.values(), default=0.0)
    if is_pressed and strength < PRESSED:  # a tap
        strength = 1.0
    strengths = {name: each for name, each in sample.strengths.items() if name != action}
    if strength:
        strengths[action] = strength
    return sample._replace(
        strengths=strengths,
        just_pressed=sample.just_pressed | {action} if is_pressed else sample.just_pressed - {action},
        just_released=sample.just_released | {action} if is_released else sample.just_released - {action},
    )
