"""Menus, tool panels and HUDs. `backend` is the interface, and `dear_imgui` is its built-in back end."""
