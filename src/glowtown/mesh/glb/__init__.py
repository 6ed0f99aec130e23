"""Writes binary glTF 2.0: one model, or a tree of named quad meshes and placed models."""

from glowtown.mesh.glb.models import write_model
from glowtown.mesh.glb.scene import Node, TexturedMaterial, write_glb

__all__ = ["Node", "TexturedMaterial", "write_glb", "write_model"]
