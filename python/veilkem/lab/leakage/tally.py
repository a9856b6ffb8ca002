"""All that a campaign has learnt so far: running sums, and what finished windows showed."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from veilkem.lab.leakage.moments import Bivariate, Indices, Sums
from veilkem.lab.leakage.plan import EVERY_CLASS, BasePlan, Job
from veilkem.lab.leakage.source import BASELINE, RUNS
from veilkem.lab.leakage.welch import normal_score, welch

Scores = NDArray[np.float32]

SITE = np.dtype([("key", "i8", 2), ("points", "i8", 2), ("count", "i8"), ("t", "f4")])
"""A place that leaks: the first point (or pair) where it does, how many do, and their largest t."""

_TIME_BINS = 1200
_MAP_BINS = 100
_SITE_BLOCK = 1 << 20


@dataclass
class Tally:
    """Every field is an array, so that it can be saved as it is. Each t is a normal score."""

    jobs_done: NDArray[np.int64]
    sums: Sums
    """For each class, in the current window and run."""
    first_run: Scores
    """t for each tested class and test of the current window, while its second run is made."""
    overview: Scores
    """The largest |t| for each run and bin of time, or pair of bins."""
    growth: Scores
    """The largest |t| for each run and stage."""
    confirmed: Scores
    """For each tested class, the largest |t| that both runs reach at one point with one sign."""
    sites: NDArray[Any]

    @classmethod
    def empty(cls, plan: BasePlan) -> Self:
        pairs = isinstance(plan.statistic, Bivariate)
        points = plan.source.points
        bins = (min(points, _MAP_BINS),) * 2 if pairs else (min(points, _TIME_BINS),)
        return cls(
            jobs_done=np.zeros((), np.int64),
            sums=np.empty(0),
            first_run=np.empty(0, np.float32),
            overview=np.zeros((RUNS, *bins), np.float32),
            growth=np.zeros((RUNS, len(plan.stages)), np.float32),
            confirmed=np.zeros(len(plan.tested_classes), np.float32),
            sites=np.empty(0, SITE),
        )

    def add(self, plan: BasePlan, job: Job, sums: Sums) -> None:
        """Takes the result of the plan's next job."""
        every = job.cls == EVERY_CLASS
        if not self.sums.size:
            self.sums = np.zeros((len(plan.source.counts), *sums.shape[every:]), sums.dtype)
        self.sums[slice(None) if every else job.cls] += sums
        if job.ends_stage:
            self._end_stage(plan, job)
        self.jobs_done += 1

    def _end_stage(self, plan: BasePlan, job: Job) -> None:
        last = job.stage == len(plan.stages) - 1
        tests = plan.statistic.tests(len(job.window))
        if last and job.run == 0:
            self.first_run = np.empty((len(plan.tested_classes), tests), np.float32)
        counts = plan.stages[job.stage]
        classes = (plan.statistic.estimates(s, n) for s, n in zip(self.sums, counts, strict=True))
        leaking = np.zeros(tests if last and job.run else 0, np.float32)
        start = 0
        for estimates in zip(*classes, strict=True):
            pairs = (welch(estimates[cls], estimates[BASELINE]) for cls in plan.tested_classes)
            t = np.array([normal_score(*pair) for pair in pairs], np.float32)
            block = slice(start, start := start + t.shape[1])
            largest = np.abs(t).max(axis=0)
            self.growth[job.run, job.stage] = max(self.growth[job.run, job.stage], largest.max())
            if not last:
                continue
            self._draw(plan, job, np.arange(block.start, block.stop), largest)
            if job.run == 0:
                self.first_run[:, block] = t
            else:
                leaking[block] = self._confirm(self.first_run[:, block], t)
        if last:
            self.sums = np.empty(0)
        if leaking.size:
            self.first_run = np.empty(0, np.float32)
            self._note_sites(plan, job, leaking)

    def _draw(self, plan: BasePlan, job: Job, tests: Indices, largest: Scores) -> None:
        bins = self.overview.shape[1]
        where = tuple(side * bins // plan.source.points for side in _points(plan, job, tests))
        np.maximum.at(self.overview[job.run], where, largest)

    def _confirm(self, first: Scores, second: Scores) -> Any:
        both = np.where(first * second > 0, np.minimum(np.abs(first), np.abs(second)), 0)
        self.confirmed = np.maximum(self.confirmed, both.max(axis=1))
        return both.max(axis=0)

    def _note_sites(self, plan: BasePlan, job: Job, leaking: Scores) -> None:
        for start in range(0, len(leaking), _SITE_BLOCK):
            tests = start + np.flatnonzero(leaking[start : start + _SITE_BLOCK] > plan.threshold)
            found = np.empty(len(tests), SITE)
            found["points"] = np.column_stack(_points(plan, job, tests))
            found["key"] = plan.source.site_keys(found["points"])
            found["count"], found["t"] = 1, leaking[tests]
            if len(found):
                self.sites = _merge(np.concatenate([self.sites, found]))


def _points(plan: BasePlan, job: Job, tests: Indices) -> tuple[Indices, ...]:
    return tuple(side + job.window.start for side in plan.statistic.locate(tests, len(job.window)))


def _merge(sites: NDArray[Any]) -> NDArray[Any]:
    """One entry for each key, with the points of the key's first entry."""
    sites = sites[np.lexsort(sites["key"].T)]
    changes = np.diff(sites["key"], axis=0).any(axis=1)
    starts = np.flatnonzero(np.concatenate([[True], changes]))
    merged = sites[starts]
    merged["count"] = np.add.reduceat(sites["count"], starts)
    merged["t"] = np.maximum.reduceat(sites["t"], starts)
    return merged
