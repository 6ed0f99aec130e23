"""Builds a map, uploads it, draws it and blasts it. Prints the figures as JSON."""

import json
import statistics
import sys
import time

from PIL import Image
from workload import BLAST_DAMAGE, BLAST_RADIUS, blast_centres, peak_megabytes

from glowtown.city.damage import blast
from glowtown.city.export import mesh_buildings
from glowtown.core.jobs import ThreadPool
from glowtown.game.runtime import load
from glowtown.game.sources import Request
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.render.cameras import overview
from glowtown.render.city_meshes import CityMeshes
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 1280, 720


def main(path: str) -> None:
    Image.init()  # imports are left out of both engines' times
    device, jobs = OpenGLDevice.headless(), ThreadPool()
    began = time.perf_counter()
    simulation = load(Request(path)).simulation
    city = simulation.city
    meshes = CityMeshes(device, city, jobs)
    meshes.update(wait=True)
    figures = {"build ms": (time.perf_counter() - began) * 1000}
    for chunk in meshes.chunks:
        device.destroy(chunk.quads.buffer)

    renderer = Renderer(device, city, jobs, QUALITIES["low"])
    renderer.update(snapshot := simulation.snapshot(), wait=True)
    target = device.create_target(*SIZE, 1)
    renderer.draw(Scene(simulation.snapshot(), overview(city, SIZE)), target, SIZE)
    device.read_pixels(target)
    figures |= {"peak MB": peak_megabytes(), "draws": renderer.counts["draws"], "wall pieces": len(city.walls)}
    figures["triangles"] = 2 * len(mesh_buildings(city, None).quads)

    times = []
    for centre in blast_centres(city):
        began = time.perf_counter()
        blast(city, centre, BLAST_RADIUS, BLAST_DAMAGE)
        renderer.update(snapshot)
        times.append((time.perf_counter() - began) * 1000)
    print(json.dumps(figures | {"blast ms": statistics.median(times), "worst blast ms": max(times)}))


if __name__ == "__main__":
    main(sys.argv[1])
