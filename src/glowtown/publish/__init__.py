"""Tools that write a game out: as a new project, as one zip, or as a web site."""
