"""From a table and a study to a training cohort, whose schema is learnt on the way."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from medrl import limits
from medrl.arrays import Booleans, Integers
from medrl.cohort import findings
from medrl.cohort.account import Account, LeftOut, OutOfRange, Reason
from medrl.cohort.cohort import Cohort
from medrl.cohort.columns import ReadColumn, read_columns
from medrl.cohort.encoding import Encoded, encode_training, gather_patients, patient_ids
from medrl.cohort.levels import alphanumeric_key
from medrl.cohort.outcome import classify, learn_outcome
from medrl.cohort.schema import Outcome, Schema, Variable
from medrl.cohort.screening import screen
from medrl.cohort.study import Study
from medrl.cohort.table import Table, narrowed
from medrl.cohort.text import listed, quoted
from medrl.cohort.threads import map_columns
from medrl.cohort.variables import learn_variable
from medrl.errors import InputError

_Found = TypeVar("_Found")


def learn_cohort(table: Table, study: Study) -> Cohort:
    """Encode the patients of `table` who have an outcome. Row and column order change no level."""
    check_names(table, study)
    outcome = learn_outcome(table, study.outcome)
    classified = classify(table, outcome.values, study.outcome)
    ids, classes = patient_ids(table, study.id), classified.classes
    if len(classified.rows) < table.n_rows:
        table, ids = table.take(classified.rows), ids[classified.rows]

    # Counted now, all at once, for the steps below, which go column by column.
    map_columns(table.n_rows, lambda column: column.counts, table.columns)
    candidates, left_out = choose_columns(table, study)
    every_row = candidates
    if study.missing == "complete":
        rows = np.flatnonzero(_complete_rows(table, candidates))
        _check_classes_remain(outcome, classes[rows], candidates)
        table, ids, classes = table.take(rows), ids[rows], classes[rows]
        columns = read_columns(table, study)
        candidates = [columns[table.column(read.column.name)] for read in candidates]

    learnt = _learn_variables(candidates, len(outcome.classes))
    left_out += [
        LeftOut(column=read.column.name, reason="constant") for read in candidates if read not in learnt
    ]
    left_out.sort(key=lambda entry: alphanumeric_key(entry.column))
    schema = _schema(table, study, outcome, list(learnt.values()), left_out)
    encoded = [encode_training(read, variable) for read, variable in learnt.items()]

    account = Account(
        source=table.source,
        flow=classified.flow.model_copy(update={"n_incomplete": len(classified.rows) - table.n_rows}),
        left_out=tuple(left_out),
        missing_tokens=tuple(
            token
            for read in every_row
            for token in findings.count_missing_tokens(
                read.column.name, read.column, np.flatnonzero(read.missing & ~read.out_of_range)
            )
        ),
        out_of_range=tuple(
            OutOfRange(variable=read.column.name, n_patients=int(read.counts[read.out_of_range].sum()))
            for read in every_row
            if read.out_of_range.any()
        ),
        n_repeated_ids=findings.count_repeated_ids(table, study.id),
        n_duplicate_rows=findings.count_duplicate_rows(table),
        two_scales=_found(map(findings.find_two_scales, learnt)),
    )
    account = _with_outcome_findings(account, learnt, encoded, classes)
    return Cohort(schema, study, gather_patients(ids, encoded), classes, account, table)


def choose_columns(table: Table, study: Study) -> tuple[list[ReadColumn], list[LeftOut]]:
    """The candidate predictors, in the study's order and then by name, and the other columns."""
    reserved = [table.column(name) for name in (study.outcome.column, study.id) if name is not None]
    excluded = {column for name in study.exclude for column in table.matching(name)}
    named = [column for name in (*study.predictors, *study.variables) for column in table.matching(name)]
    allowed = {column for name in study.predictors for column in table.matching(name)} or set(table.columns)
    by_name = sorted(table.columns, key=lambda column: alphanumeric_key(column.name))
    columns, candidates, left_out = read_columns(table, study), [], []
    for column in dict.fromkeys([*named, *by_name]):
        if column in reserved:
            continue
        if column in excluded or column not in allowed:
            left_out.append(LeftOut(column=column.name, reason="excluded"))
            continue
        read = columns[column]
        if reason := _unsuitable(read, column in named):
            left_out.append(LeftOut(column=column.name, reason=reason))
        else:
            # Two columns of one name could not be told apart in another file.
            table.column(column.name)
            candidates.append(read)
    return candidates, left_out


def _unsuitable(read: ReadColumn, named: bool) -> Reason | None:
    if not named and (reason := screen(read)):
        return reason
    return "empty" if read.missing.all() and not read.out_of_range.any() else None


def check_names(table: Table, study: Study) -> None:
    """Refuse a misspelt name: an exclusion that missed its column would let the outcome leak in."""
    for name in (*study.exclude, *study.predictors, *study.variables, *study.subgroups):
        if not table.matching(name):
            table.column(name)
    for name in study.comparators.needed_columns:
        table.column(name)
    if study.id is not None and table.column(study.id) is table.column(study.outcome.column):
        raise InputError(f"{quoted(study.id)} is given as both the id and the outcome. Choose another id.")


def _complete_rows(table: Table, candidates: Sequence[ReadColumn]) -> Booleans:
    complete = np.ones(table.n_rows, dtype=bool)
    for read in candidates:
        complete &= ~read.missing[read.column.codes]
    return complete


def _check_classes_remain(outcome: Outcome, classes: Integers, candidates: Sequence[ReadColumn]) -> None:
    counts = np.bincount(classes, minlength=len(outcome.classes))
    if not counts.all():
        gaps = sorted(
            ((int(read.counts[read.missing].sum()), read.column.name) for read in candidates), reverse=True
        )
        worst = listed(f"{quoted(name)} ({n_missing:,})" for n_missing, name in gaps[:3] if n_missing)
        raise InputError(
            f"No patient of the class {quoted(outcome.classes[counts.argmin()])} has every value. Keep "
            f"missing values as a level with --missing level, or exclude the columns with most gaps: {worst}."
        )


def _learn_variables(candidates: Sequence[ReadColumn], n_classes: int) -> dict[ReadColumn, Variable]:
    learnt, n_per_class = {}, 1
    for read in candidates:
        if variable := learn_variable(read):
            learnt[read] = variable
            n_per_class += len(variable.levels) - 1
            limits.PARAMETERS.check((n_classes - 1) * n_per_class, "The model")
    return learnt


def _schema(
    table: Table, study: Study, outcome: Outcome, variables: list[Variable], left_out: list[LeftOut]
) -> Schema:
    if not variables:
        reasons = listed(f"{quoted(entry.column)} ({entry.reason})" for entry in left_out) or "none"
        raise InputError(
            f"{table.source.name} has no column to predict from. Columns left out: {reasons}. "
            "To use one, give it a [variables] section in the study file."
        )
    id_column = None if study.id is None else table.column(study.id).name
    return Schema(variables=tuple(variables), outcome=outcome, id_column=id_column)


def _with_outcome_findings(
    account: Account, learnt: dict[ReadColumn, Variable], encoded: Sequence[Encoded], classes: Integers
) -> Account:
    leaks, missingness = [], []
    n_classes = int(classes.max()) + 1
    count = partial(findings.class_counts, outcome=narrowed(classes, n_classes), n_classes=n_classes)
    counted = map_columns(len(classes), count, [read.column for read in learnt])
    for (read, variable), texts, by_text in zip(learnt.items(), encoded, counted, strict=True):
        by_level = findings.regrouped(by_text, texts.levels, len(variable.levels))
        leaks.append(findings.find_leak(read, by_text, by_level))
        missingness.append(findings.find_informative_missingness(variable, by_level))
    return account.model_copy(update={"leaks": _found(leaks), "informative_missingness": _found(missingness)})


def _found(results: Iterable[_Found | None]) -> tuple[_Found, ...]:
    return tuple(result for result in results if result is not None)
