"""Judging a page from file:// or under a sub-path, where it must at least read and link as plain HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from archiver.check.judging import fault, link_trouble
from archiver.check.model import Action, Trial, Verb, Why, Words
from archiver.check.places import Away, Copy
from archiver.check.traffic import MOST_NAVIGATIONS
from archiver.check.words import lacks, quoted, words_of
from archiver.model.checks import Fault, FaultKind

USE_SERVE = "Read the copy with `archiver serve`, or crawl with --update --render-snapshot."
MUCH = 0.4  # of a text
MOST_LINKS = 300


@dataclass(frozen=True, slots=True)
class Baseline:
    """What a page did in `serve`."""

    visible: Words = frozenset()
    broken_images: int = 0
    links: tuple[Action, ...] = ()  # those that were followed, and worked
    stays: bool = True  # it does not send its reader on


def faults_away(copy: Copy, away: Away, trial: Trial, baseline: Baseline) -> Iterator[Fault]:
    if trial.problem:
        yield fault(trial, None, FaultKind.HANGS, trial.problem, USE_SERVE)
    if trial.steps:
        yield from islice(_on_opening(copy, away, trial, baseline), 1)
    for step in trial.steps[1:]:
        trouble = link_trouble(copy, away, step)
        if trouble is None and step.after.address == step.before.address and not step.navigations:
            trouble = "nothing happened"
        if trouble:
            yield fault(trial, step, FaultKind.BROKEN_LINK, trouble, USE_SERVE, step.action.key)
            return


def needs_a_web_server(away: Away, trial: Trial, baseline: Baseline) -> bool:
    """Whether something that scripts add to the page in `serve` is missing here."""
    if not trial.steps:
        return False
    opening = trial.steps[0]
    has_stray_links = any(away.page_meant_by(address) for address in islice(trial.links, MOST_LINKS))
    lacks_files = any(miss.why is Why.ASTRAY for miss in opening.misses) and bool(opening.errors)
    return has_stray_links or lacks_files or bool(lacks(baseline.visible, opening.after.visible, 0.1))


def _on_opening(copy: Copy, away: Away, trial: Trial, baseline: Baseline) -> Iterator[Fault]:
    step, plain = trial.steps[0], copy.plain(trial.page)
    assert step.action.verb is Verb.OPEN
    if step.navigations > MOST_NAVIGATIONS:
        yield fault(trial, step, FaultKind.LEAVES, "the page kept reloading", USE_SERVE)
    if (miss := step.departure) and (baseline.stays or miss.why is Why.ASTRAY):
        yield fault(trial, step, FaultKind.LEAVES, f"it left for {miss.url}", USE_SERVE)
    for expected in (plain.main_words, plain.words):
        if lost := lacks(expected & baseline.visible, step.after.visible, MUCH):
            yield fault(
                trial, step, FaultKind.LOST_TEXT, f"its text is gone, such as {quoted(lost)}", USE_SERVE
            )
    for address, text in islice(trial.links.items(), MOST_LINKS):
        # A link that only a script writes would not be there at all without it.
        if words_of(text) in plain.link_texts and (meant := away.page_meant_by(address)):
            seen = f'its link "{text[:60]}" leads to {address}, out of the copy'
            yield fault(trial, step, FaultKind.BROKEN_LINK, seen, USE_SERVE, meant)
    broken = sorted(filter(away.is_local, step.after.broken_images))
    if len(broken) > baseline.broken_images and step.after.images < plain.images:
        yield fault(trial, step, FaultKind.BROKEN_IMAGE, f"the picture {broken[0]} did not load", USE_SERVE)
