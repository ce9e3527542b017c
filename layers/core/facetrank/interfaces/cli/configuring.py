"""The commands on a collection's configuration."""

from pathlib import Path
from typing import Annotated

import typer

from facetrank.client import Client
from facetrank.client.messages import Versions
from facetrank.config.loading import ConfigSource
from facetrank.engine import Engine
from facetrank.interfaces import history as versions
from facetrank.interfaces.cli import render
from facetrank.interfaces.cli.target import AsJson, Target, targeted

app = typer.Typer(help="Show or change a collection's configuration.", no_args_is_help=True)

IfVersion = Annotated[
    int | None, typer.Option(metavar="N", help="Only if this is still the current version.")
]


@app.command()
@targeted
def show(target: Target) -> None:
    """Print the configuration as YAML, ready to edit and apply."""
    with target.open() as engine:
        typer.echo(engine.config.to_yaml().encode(), nl=False)


@app.command()
@targeted
def apply(target: Target, file: Path, if_version: IfVersion = None) -> None:
    """Replace the configuration, and rebuild the index if need be."""
    with target.open() as engine:
        _apply(engine, file, if_version)


@app.command()
@targeted
def history(target: Target, as_json: AsJson = False) -> None:
    """List the versions of the configuration."""
    with target.open() as engine:
        render.show(Versions(versions=engine.config_history()), as_json, render.versions)


@app.command()
@targeted
def diff(
    target: Target,
    old: Annotated[int | None, typer.Argument(help="By default, the one before NEW.")] = None,
    new: Annotated[int | None, typer.Argument(help="By default, the current one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two versions."""
    with target.open() as engine:
        render.show(versions.compare(engine.config_history(), old, new), as_json, render.difference)


@app.command()
@targeted
def rollback(target: Target, version: int, if_version: IfVersion = None) -> None:
    """Apply an earlier version again, as a new one."""
    with target.open() as engine:
        _apply(engine, versions.pick(engine.config_history(), version).config, if_version)


@app.command()
@targeted
def rebuild(target: Target) -> None:
    """Embed and index every document again."""
    with target.open() as engine, render.progress_bar() as progress:
        engine.rebuild(progress=progress)
    typer.echo("Rebuilt.")


def _apply(engine: Engine | Client, config: ConfigSource, if_version: int | None) -> None:
    with render.progress_bar() as progress:
        before = engine.config
        after = engine.apply_config(config, if_version=if_version, progress=progress)
    changes = before.changes(after)
    typer.echo(f"Applied {len(changes)} change(s)." if changes else "Nothing changed.")
