"""`glowtown playtest`"""

import contextlib
import functools
import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress, run_progress

if TYPE_CHECKING:
    from glowtown.playtest.run import Result


def playtest(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A map, project or zip; or a report, to compare.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the report.")],
    runs: Annotated[
        int, typer.Option(min=1, max=1_000_000, metavar="N", help="Runs, and so seeds, for each bot.")
    ] = 10,
    ticks: Annotated[int, typer.Option(min=1, metavar="N", help="The longest run, at 30 a second.")] = 27_000,
    bot_names: Annotated[
        list[str] | None,
        typer.Option("--bot-name", metavar="NAME|FILE", help="Repeatable. By default the game's own, or the built-in."),
    ] = None,
    level: options.Level = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The first run's seed.")] = 1,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many cores to use, if not all.")] = None,
    recordings: Annotated[
        list[Path] | None,
        typer.Option("--recording", metavar="FILE", help="A person's, or a folder of them, instead. Repeatable."),
    ] = None,
    other: Annotated[Path | None, typer.Option("--compare", metavar="DIR", help="An earlier report.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to play the runs.")] = None,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    mods: options.Mods = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Have bots play a game many times, check its level, and write a report."""
    from glowtown.city.generate import generate_city
    from glowtown.core.files import is_one_of
    from glowtown.core.signals import INTERRUPTED
    from glowtown.drivers.bots.finding import BUILT_IN, own_bots
    from glowtown.playtest import pools
    from glowtown.playtest.bundle import digest_of, gather
    from glowtown.playtest.comparing import baseline_for, compare
    from glowtown.playtest.folder import REPORT_FILE, Folder
    from glowtown.playtest.report import find_report, make_report
    from glowtown.playtest.testing import PlayTest, plan, recording_files
    from glowtown.playtest.wording import counted, summary
    from glowtown.playtest.writing import copy_replays, load_report, write_report
    from glowtown.project.programs import not_a_script
    from glowtown.project.sources import Request
    from glowtown.runtime.runtime import load

    if cluster is not None and jobs:
        raise typer.BadParameter("A cluster has its own workers, so it can't go with --cluster.", param_hint="--jobs")
    recordings = list(recording_files(recordings or ()))
    folder = context.with_resource(Folder(output, recordings).claimed())
    earlier = load_report(other) if other else None
    results: list[Result] = []
    if written := find_report(source):
        report = copy_replays(load_report(written), written.parent, folder)
    else:
        with download_progress() as progress:
            request = Request(source, mods or (), None, legend, pixel_size, progress, options.warn_now, level=level)
            with contextlib.closing(load(request)) as game:
                if program := game.source.program:
                    raise not_a_script(game.files.describe(program.path))
                bots = [*dict.fromkeys(bot_names or ([] if recordings else own_bots(game.source) or BUILT_IN))]
                bundle = gather(game, request, bots, trust, output)
        options.warn(game.source.take_warnings())
        planned = plan(bots, range(seed, seed + runs), level, ticks, recordings)
        test = PlayTest(bundle, planned, folder)
        if folder.stale:
            options.warn_now(f"The game or the test has changed, so {counted(folder.stale, 'old run')} can't be used.")
        if test.resumed:
            print(f"Resuming, with {test.resumed:,} of {counted(len(planned), 'run')} done", file=sys.stderr)
        pool = functools.partial(pools.on_this_machine, bundle, processes=jobs or pools.all_cores())
        if cluster is not None:
            pool = functools.partial(pools.on_cluster, bundle, address=cluster, warn=options.warn_now)
        try:
            with run_progress() as show:
                results = test.finish(pool, show)
        except KeyboardInterrupt:
            print("Stopped. Finished runs are kept: give the same command again to go on.", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None
        about = {"title": game.settings.title, "level": game.level_name, "tick_limit": ticks, "engine": bundle.engine}
        about["files"] = digest_of(bundle.files)
        with bundle.loaded(planned[0].seed, level) as game:
            report = make_report(
                about, results, bundle.files, lambda name: generate_city(game.source.open_level(name)[1].level)
            )

    if earlier and other:
        if is_one_of(other, [output, output / REPORT_FILE]):
            earlier = baseline_for(report, earlier)
        report["comparison"] = compare(earlier, report)
    write_report(report, folder)
    if as_json:
        print(json.dumps(report))
    else:
        print(summary(report, _speeds(results)))
        print(f"Wrote {output / 'index.html'}")


def _speeds(results: list["Result"]) -> dict[str, float]:
    """Of one core, as a multiple of real time."""
    from glowtown.world.world import TICK_SECONDS

    ticks = Counter[str]()
    milliseconds = Counter[str]()
    for result in results:
        ticks[result.runs[0].bot] += sum(run.ticks for run in result.runs)
        milliseconds[result.runs[0].bot] += max(round(result.cpu_seconds * 1000), 1)
    return {bot: ticks[bot] * TICK_SECONDS * 1000 / milliseconds[bot] for bot in ticks}
