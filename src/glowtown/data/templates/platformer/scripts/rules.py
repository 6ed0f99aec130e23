"""The numbers that give the game its feel. Change one while it runs, and save. Units are metres and seconds."""

HEARTS = 5
SAFE_SECONDS = 2.0  # after losing a heart, in which no other is lost
FALL_METRES = 9.0  # below the last foothold, at which a fall is over

# Running
SPEED = 7.0
GROUND_ACCELERATION = 55.0
AIR_ACCELERATION = 32.0
DRIFT_FADE = 8.0  # how quickly steering in the air sheds the speed of a moving platform

# Jumping
GRAVITY = 30.0
EXTRA_FALL_GRAVITY = 10.0  # coming down faster than going up keeps a jump from floating
JUMP_HEIGHT = 2.3  # with the button held
CUT_SHARE = 0.45  # of the upward speed, which is kept when the button is let go early
AIR_JUMPS = 1
AIR_JUMP_HEIGHT = 1.6
EDGE_GRACE_SECONDS = 0.14  # after running off an edge, in which a jump still works
EARLY_GRACE_SECONDS = 0.14  # before landing, in which a press is kept for the ground
STOMP_HEIGHT = 2.6

# The camera
CAMERA_OFFSET = 0.0, 4.6, 10.4  # from the point that it looks at
CAMERA_AIM = 0.0, 2.0, -1.0  # that point, from the hero's feet
CAMERA_LEAD_SECONDS = 0.3
CAMERA_DEGREES = 54.0
UPRIGHT_CAMERA_DEGREES = 80.0


def launch_speed(height: float) -> float:
    """The upward speed that carries a hero this high."""
    return float((2 * GRAVITY * height) ** 0.5)
