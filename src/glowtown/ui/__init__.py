"""Menus, tool panels and HUDs. `backend` is the interface, and `dear_imgui` is its built-in back end."""

from glowtown.ui.backend import UiBackend, UiBatch, UiImage, UiInput, UiOutput, Widget

__all__ = ["UiBackend", "UiBatch", "UiImage", "UiInput", "UiOutput", "Widget"]
