"""What Lua is charged for each call of the engine, in the steps of lua/guard.lua.

The figures are fixed, so that a script is stopped at the same call on any machine. They need only be near enough that
an endless loop of calls ends within seconds. The size of arguments and results is charged apart.
"""

_USUAL_STEPS = 100
_WIDGET_STEPS = 300
_MEMBERS_BY_STEPS = {
    500_000: "load load_level",
    50_000: "save",
    20_000: "store",
    10_000: "find_path make_model",
    5_000: "blast hinge spawn_horde weld",
    2_000: "go_to raycast repair",
    1_000: "add_script agents_near buildings_near delete_save saves stored tween walls_near",
    400: "add_body can_see count_near damage line_of_sight near nearest nearest_agent particles push spawn wander",
}
STEPS = {name: steps for steps, names in _MEMBERS_BY_STEPS.items() for name in names.split()}
STEPS_FOR_EACH = {("Game", "group"): 40, ("Group", "move"): 1, ("Group", "turn"): 3}
"""Besides, for each member of the group that the method makes or changes."""


def steps_for(class_name: str, member_name: str) -> int:
    """The cost of calling a method, or of reading a property."""
    return _WIDGET_STEPS if class_name == "Ui" else STEPS.get(member_name, _USUAL_STEPS)
