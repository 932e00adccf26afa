"""The part of the inspector that tells how an instance differs from its prefab."""

from imgui_bundle import imgui

from mainframe_ecs.editor import prefabs
from mainframe_ecs.editor.kinds import label_of
from mainframe_ecs.editor.overrides import Member, Override, structure_changes
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import ACCENT, beside, hint, words

_MOST_LISTED = 40


class PrefabPanel:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._key: object = None
        self._member: Member | None = None
        self._overrides: list[Override] = []
        self._all: tuple[list[tuple[Member, Override]], list[int], list[str]] | None = None

    def draw(self, entity: int) -> None:
        editor = self._editor
        document = editor.document
        if self._key != (key := (document, entity, document.history.version)):
            self._key = key
            self._member = Member.of(document, entity)
            self._overrides = self._member.overrides() if self._member else []
            self._all = None
        if (member := self._member) is None:
            return
        path = member.instance.prefab.path
        with widgets.narrowed(2):
            widgets.label("Prefab")
            width = imgui.calc_item_width()
            if imgui.button(widgets.shortened(path.name, width - 8), (width, 0)):
                editor.do(self._context.open_file, path)
        widgets.note("Open prefab")
        widgets.tooltip(f"Open {path}. When it is saved, its instances follow")
        if beside("rotate-left", "Revert instance", "make it as the prefab is, but for its name and its place"):
            editor.do(prefabs.revert_instance, document, member.root)
        if beside("link-slash", "Unlink instance", "make it plain entities, which no longer follow the prefab"):
            editor.do(prefabs.unlink, document, member.root)
        if widgets.branch("Overrides", is_open=False) and editor.document is document:
            with widgets.indented():
                self._list(member)

    def mark(self, override: Override, title: str) -> bool:
        """If it differs from the prefab, start a row with a button that reverts it. Return whether it does."""
        if self._member is None or override not in self._overrides:
            return False
        self._revert_button(self._member, override, title)
        return True

    def _revert_button(self, member: Member, override: Override, title: str) -> None:
        if widgets.before("rotate-left", f"Revert {title}", "go back to the prefab's", color=ACCENT):
            self._editor.do(member.revert, override)

    def _list(self, own: Member) -> None:
        document = self._editor.document
        if self._all is None:
            present = [each for each in own.instance.members.tolist() if each and document.is_in_scene(each)]
            members = [Member(document, each, own.root, own.instance) for each in present]
            changed = [(each, override) for each in members for override in each.overrides()]
            self._all = changed, *structure_changes(document, own.root, own.instance)
        changed, added, lost = self._all
        if not (changed or added or lost):
            hint("It is as its prefab is.")
        for at, (member, (kind, name)) in enumerate(changed[:_MOST_LISTED]):
            what = words(name).lower() or ("added" if document.world.has(member.entity, kind) else "removed")
            text = f"{label_of(document, member.entity)}: {kind.__name__} {what}"
            with widgets.scope(at):
                self._revert_button(member, Override(kind, name), text)
            imgui.align_text_to_frame_padding()
            hint(text, widgets.WHITE)
        if len(changed) > _MOST_LISTED:
            hint(f"And {len(changed) - _MOST_LISTED} more")
        if added:
            hint(f"Added: {', '.join(label_of(document, each) for each in added[:_MOST_LISTED])}")
        if lost:
            hint(f"Deleted or moved out: {', '.join(lost[:_MOST_LISTED])}")
