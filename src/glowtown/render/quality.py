"""How much work goes into a picture."""

from dataclasses import dataclass, replace

from glowtown.gpu.device import Device, Filter, is_software


@dataclass(frozen=True)
class Quality:
    name: str
    filter: Filter
    kit_triangles: int
    """How many may go on wall kits. Buildings beyond that keep their merged faces."""
    shadow_side: int = 0
    """In texels. With any, there is per-pixel lighting, ambient occlusion, and water that is seen through."""
    baked_shadow_side: int = 0
    """Likewise, for shadows that only the ground takes, and that only what stands still casts."""
    samples: int = 1
    smoothing: bool = False
    """Of edges, in the finished picture."""
    reflections: bool = False
    bloom: bool = False
    crowd_triangles: int = 40_000
    """How many may go on hordes, beyond the two that each agent in view gets."""
    dressing_triangles: int = 30_000
    """How many may go on trees, cars, furniture and the like."""
    cpu_culling: bool = False
    """Whether the CPU works to spare the rasteriser, by culling the city's faces and by lighting coarsely."""

    @property
    def per_pixel_lighting(self) -> bool:
        return self.shadow_side > 0

    def on(self, device: Device) -> "Quality":
        """A software renderer gets the same effects by cheaper means."""
        if not is_software(device):
            return self
        if not self.per_pixel_lighting:
            return replace(self, cpu_culling=True, dressing_triangles=3000)
        plainer = replace(self, cpu_culling=True, filter="bilinear", shadow_side=1024, crowd_triangles=50_000)
        return replace(plainer, samples=1, smoothing=True, dressing_triangles=min(self.dressing_triangles, 9000))


QUALITIES = {
    "low": Quality("low", "bilinear", kit_triangles=100_000, baked_shadow_side=1024),
    "medium": Quality("medium", "trilinear", shadow_side=2048, smoothing=True,
                      kit_triangles=600_000, crowd_triangles=800_000, dressing_triangles=150_000),
    "high": Quality("high", "anisotropic", shadow_side=3072, samples=4, reflections=True, bloom=True,
                    kit_triangles=2_000_000, crowd_triangles=2_000_000, dressing_triangles=500_000),
}  # fmt: skip
