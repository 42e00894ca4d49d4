"""YAML to Study: the manifest's models, and loading them with every error at its line."""

from reportgen.manifest.loading import load_study
from reportgen.manifest.study import MANIFEST_VERSION, Declarations, Study

__all__ = ["MANIFEST_VERSION", "Declarations", "Study", "load_study"]
