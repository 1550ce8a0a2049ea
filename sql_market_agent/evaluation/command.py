"""`market-agent eval`."""

import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click


@click.command("eval")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--model", help="As in MARKET_AGENT_MODEL; by default the one that is configured.")
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), help="Answer as on this day.")
@click.option("--limit", type=click.IntRange(1), help="Ask only the first so many questions.")
@click.option("--json", "as_json", is_flag=True, help="Print the score as JSON.")
def evaluate(file: Path | None, model: str | None, as_of: datetime | None, limit: int | None, as_json: bool) -> None:
    """Score a model on a question file, or on the starter questions."""
    from sql_market_agent.assistant import Assistant
    from sql_market_agent.evaluation.cases import STARTER, read_cases
    from sql_market_agent.evaluation.scoring import run_cases, score

    cases = read_cases(file or STARTER)[:limit]
    # Its own owner keeps these threads out of the app's list.
    assistant = Assistant(as_of or click.get_current_context().find_root().params.get("as_of"), model, owner="eval")
    analyst = assistant.models.for_role("analyst")
    click.echo(analyst.status(), err=True)
    analyst.warm()
    outcomes = []
    for outcome in run_cases(assistant, cases):
        outcomes.append(outcome)
        asked = f"{len(outcomes)}/{len(cases)} {outcome.verdict}: {outcome.case.ask}"
        click.echo(asked + (outcome.reason and f"\n    {outcome.reason[:300]}"), err=True)
    total = score(analyst.name, outcomes)
    if as_json:
        click.echo(json.dumps(asdict(total), indent=2))
        return
    click.echo(
        f"{total.model}: {total.right} of {total.questions} right, {total.wrong} wrong, {total.unanswered} unanswered"
        f" ({total.skipped} more skipped). {total.model_calls:,} model calls, {total.input_tokens:,} tokens in and "
        f"{total.output_tokens:,} out. Median {total.median_seconds:.1f} s, {total.seconds:,.0f} s in all."
    )
