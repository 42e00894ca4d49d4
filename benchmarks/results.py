"""A measured figure and its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    job: str
    measured: str
    yardstick: str
    figure: str
    target: str
    met: bool
    note: str = ""

    @property
    def verdict(self) -> str:
        return "met" if self.met else "**missed**"


def within(job: str, seconds: float, yardstick: str, its_seconds: float, most: float) -> Result:
    """The job may take `most` times as long as the yardstick."""
    ratio = seconds / its_seconds
    beside = f"{yardstick}: {_duration(its_seconds)}"
    return Result(job, _duration(seconds), beside, f"{ratio:.2f} ×", f"at most {most:g} ×", ratio <= most)


def faster(job: str, seconds: float, peer: str, its_seconds: float, least: float, note: str) -> Result:
    """The job must be `least` times as fast as the peer."""
    ratio = its_seconds / seconds
    beside = f"{peer}: {_duration(its_seconds)}"
    return Result(
        job, _duration(seconds), beside, f"{ratio:,.0f} × faster", f"{least:g} × faster", ratio >= least, note
    )


def under(job: str, peak_bytes: int, yardstick: str, its_bytes: int, gigabytes: float) -> Result:
    """The job's memory must stay under a fixed amount."""
    peak, beside = f"{peak_bytes / 1e9:.2f} GB", f"{yardstick}: {its_bytes / 1e9:.2f} GB"
    return Result(job, peak, beside, peak, f"under {gigabytes:g} GB", peak_bytes < gigabytes * 1e9)


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 100 else f"{seconds:,.0f} s"
