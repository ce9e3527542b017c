"""The tree of commands."""

from typing import Annotated

import typer

from facetrank.interfaces.cli import (
    agents,
    arbitrating,
    assessing,
    configuring,
    drilling,
    evaluating,
    experiments,
    feedback,
    indexing,
    jobs,
    monitoring,
    reports,
    reviews,
    safety,
    searching,
    serving,
    transferring,
)
from facetrank.interfaces.cli.target import Target, targeted

app = typer.Typer(
    help="Search by weighted dimensions, arbitrated between a knowledge base and the web.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version  # it would slow down every start

        typer.echo(f"facetrank {version('facetrank')}")
        raise typer.Exit


@app.callback()
@targeted
def before_command(
    target: Target,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """The target may be named before the command or after it."""


for command in (indexing.index, indexing.delete, searching.search, indexing.status, serving.serve):
    app.command()(command)
app.command()(agents.mcp)
app.command()(drilling.drill)
app.command()(arbitrating.arbitrate)
for command in (assessing.assess, transferring.export, transferring.restore):
    app.command()(command)
configuring.app.command()(monitoring.check)
app.add_typer(configuring.app, name="config")
app.command("eval")(evaluating.evaluate)
app.command()(evaluating.tune)
app.add_typer(evaluating.golden, name="golden")
app.add_typer(evaluating.recalibration, name="recalibration")
app.command()(feedback.feedback)
app.add_typer(feedback.log, name="log")
app.add_typer(feedback.votes, name="votes")
app.add_typer(reviews.app, name="reviews")
app.add_typer(safety.app, name="safety")
app.add_typer(jobs.app, name="jobs")
app.command()(jobs.alerts)
app.command()(jobs.audit)
app.command()(monitoring.metrics)
reports.app.command("experiment")(experiments.report)
app.add_typer(reports.app, name="report")
app.add_typer(experiments.app, name="experiments")
