"""What each player sees over the world: menus, settings and the HUD."""
