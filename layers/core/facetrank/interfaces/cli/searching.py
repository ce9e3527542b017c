"""The search command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from facetrank.config.collection import Config
from facetrank.interfaces.cli import arguments, page_view, render
from facetrank.interfaces.cli.callers import AsCaller, caller_for
from facetrank.interfaces.cli.target import AsJson, Target, targeted


@targeted
def search(
    target: Target,
    text: Annotated[list[str] | None, typer.Argument(help="What to look for.")] = None,
    prefer: Annotated[
        list[str] | None, typer.Option(metavar="DIM=VALUE", help="A wanted value (soft).")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="'price<=50'", help="A condition (hard).")
    ] = None,
    scene: Annotated[str | None, typer.Option(metavar="ID", help="The scene to use.")] = None,
    weight: Annotated[
        list[str] | None, typer.Option(metavar="DIM=W", help="A dimension's weight.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="Hits per page.")] = 10,
    min_score: Annotated[float | None, typer.Option(help="Leave out lower scores.")] = None,
    cursor: Annotated[str | None, typer.Option(help="A page's next_cursor.")] = None,
    facet: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD[:N|=EDGES]", help="Count the matches by a field."),
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Order matches by it; -FIELD descends.")
    ] = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="One hit per value.")
    ] = None,
    matches_only: Annotated[
        bool | None,
        typer.Option("--matches-only/--all-hits", help="List only what has every word."),
    ] = None,
    typos: Annotated[bool | None, typer.Option(help="Correct typos.")] = None,
    include_superseded: Annotated[
        bool, typer.Option("--include-superseded", help="Show superseded documents too.")
    ] = False,
    web: Annotated[
        Literal["auto", "always", "never"], typer.Option(help="When to use the web.")
    ] = "auto",
    web_results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own web results, as JSON.")
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Charge the web's text to its budget.")
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="Cap the text of the whole page.")
    ] = None,
    understand: Annotated[
        bool, typer.Option(help="Read labels and conditions into the text.")
    ] = True,
    explain: Annotated[bool, typer.Option("--explain", help="Show how scores arise.")] = False,
    explain_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Say why a document is not on the page.")
    ] = None,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Score everything.")] = False,
    as_caller: AsCaller = None,
    as_json: AsJson = False,
) -> None:
    """Find the documents and web pages to read."""
    query = " ".join(text or [])
    with target.open() as engine:
        config = engine.config if prefer else Config()  # a request, if it is remote
        page = engine.search(
            query,
            prefer=arguments.parse_prefer(prefer or [], config),
            where=arguments.parse_where(where or []),
            scene=scene,
            weights=arguments.parse_weights(weight or []),
            top_k=top,
            min_score=min_score,
            cursor=cursor,
            facets=list(map(arguments.parse_facet, facet or [])),
            sort=sort,
            group_by=group_by,
            matches_only=matches_only,
            typos=typos,
            include_superseded=include_superseded,
            web=web,
            web_results=arguments.read_web_results(web_results) if web_results else None,
            session=session,
            max_tokens=max_tokens,
            understand=understand,
            explain=explain,
            explain_id=explain_id,
            exhaustive=exhaustive,
            caller=caller_for(engine, as_caller),
        )
    render.show(page, as_json, lambda found: page_view.page(found, query))
