"""The interface: controls, containers, themes and their events. `mainframe_ecs.ui` exports them."""
