"""What steers a game from outside: co-op, replays and bots, each behind a protocol of `runtime`."""
