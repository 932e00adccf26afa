"""The row of open documents."""

from imgui_bundle import imgui

from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tabs import Tab
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.files import Files

_BAR = imgui.TabBarFlags_.fitting_policy_scroll


class TabBar:
    def __init__(self, editor: Editor, files: Files) -> None:
        self._editor = editor
        self._files = files

    def draw(self) -> None:
        """The editor decides which tab is shown, so that a click can first commit what is being typed."""
        if imgui.begin_tab_bar("documents", _BAR):
            for tab in list(self._editor.tabs):
                self._tab(tab)
            imgui.end_tab_bar()

    def _tab(self, tab: Tab) -> None:
        document = tab.document
        flags = imgui.TabItemFlags_.no_assumed_closure | imgui.TabItemFlags_.no_tooltip
        flags |= imgui.TabItemFlags_.set_selected * (tab is self._editor.tab)
        flags |= imgui.TabItemFlags_.unsaved_document * document.history.is_dirty
        is_shown, stays = imgui.begin_tab_item(f"{document.name}###{id(tab)}", True, flags)
        widgets.note(f"Document {document.name}")
        if not stays:
            self._files.close(tab)
        elif imgui.is_item_clicked() and tab is not self._editor.tab:
            self._files.switch_to(tab)
        widgets.tooltip(str(tab.file or "It has no file yet"))
        if is_shown:
            imgui.end_tab_item()
