"""The two commands, and the exit status of each way they can end."""

import io
import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import outlier_widget as ow

from ..errors import InputError, OutlierWidgetError
from ..support.progress import working
from .job import Job
from .options import FILE, allowance, shared_options
from .sources import job_of
from .terminal import in_command_terms, inert, print_cleaning, print_summary

if TYPE_CHECKING:
    from ..screening import Screening

FAILED_CHECK, MISTAKE, FAULT, INTERRUPTED = 1, 2, 3, 130


class _Commands(click.Group):
    """Keeps status 1 for a failed check, so that a pipeline never takes an error for one."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (OutlierWidgetError, OSError) as error:
            click.echo(f"Error: {in_command_terms(str(error))}", err=True)
            ctx.exit(MISTAKE)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception:
            traceback.print_exc()
            ctx.exit(FAULT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="outlier-widget")
def main() -> None:
    """Find, understand and rule on the outliers in a table or a folder of images."""


def _screened(job: Job, top: int) -> "Screening":
    with working(f"Screening {inert(job.source)}"):
        screening = job.run()
    print_summary(screening, job.source, top)
    return screening


@main.command(short_help="Summarise the outliers, and write flags, a report or cleaned data.")
@click.option("--flags", type=FILE, help="Write every row's result: .csv, .parquet or .xlsx.")
@click.option("--only-flagged", is_flag=True, help="Write only the flagged rows to --flags.")
@click.option("--save-limits", type=FILE, help="Write the fit, for later batches: .json.")
@click.option("--report", type=FILE, help="Write a report that opens offline: .html.")
@click.option(
    "--save-cleaned",
    type=click.Path(path_type=Path),
    help="Write the data with the saved verdicts and corrections applied, to a new file or folder.",
)
@click.option(
    "--repair",
    type=click.Choice(["drop", "blank", "clip", "impute"]),
    help="What --save-cleaned does with a true outlier.  [default: drop]",
)
@click.option(
    "--top",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="List this many of the oddest patterns and items.  [default: 10]",
)
@click.option(
    "--fail-on",
    type=click.Choice(["flagged", "strong", "never"]),
    help="Which items give status 1.  [default: flagged with --limits, otherwise never]",
)
@click.option(
    "--allow",
    type=allowance,
    metavar="N|P%",
    help="How many such items may pass, as in 5 or 1%.  [default: 0]",
)
@shared_options
def screen(
    flags: Path | None,
    only_flagged: bool,
    save_limits: Path | None,
    report: Path | None,
    save_cleaned: Path | None,
    repair: str | None,
    top: int,
    fail_on: str | None,
    allow: Callable[[int], float] | None,
    **options: Any,
) -> None:
    """Screen a table (CSV, TSV, Excel, Parquet), a folder of Parquet files or a folder of images.

    \b
    Examples:
      outlier-widget screen plant.csv --id day --report plant.html
      outlier-widget screen march.csv --save-limits limits.json
      outlier-widget screen april.csv --limits limits.json --flags april-flags.csv
      outlier-widget screen plant.csv --id day --save-cleaned plant-cleaned.csv

    \b
    Exit status:
      0  done, and the check passed if there was one
      1  the check failed (see --limits, --fail-on and --allow)
      2  the input or an option is at fault
      3  the program is at fault
    """
    job = job_of(**options)
    if job.labels and not job.labels.exists():
        raise InputError(
            f"There is no verdict file at {job.labels}. Check --labels, or leave it out."
        )
    if repair and not save_cleaned:
        raise InputError("--repair says how to clean, so it needs --save-cleaned.")
    if flags or save_limits or report or save_cleaned:
        from . import outputs

        targets = {"--flags": flags, "--save-limits": save_limits, "--report": report}
        outputs.check_targets(job, targets)
        outputs.check_cleaned_target(job, save_cleaned)
    screening = _screened(job, top)
    if flags:
        with working("Writing the flags"):
            outputs.write_flags(screening, flags, only_flagged=only_flagged)
    if save_limits:
        screening.limits().save(save_limits)
    if report:
        with working("Writing the report"), closing(ow.Review(screening, job.labels)) as review:
            review.report(report)
    for path in filter(None, [flags, save_limits, report]):
        click.echo(f"Wrote {inert(str(path))}")
    if save_cleaned:
        with working("Cleaning"), closing(ow.Review(screening, job.labels)) as review:
            review.save_cleaned(save_cleaned, repair or "drop")
        print_cleaning(review, save_cleaned)

    fail_on = fail_on or ("flagged" if job.limits or allow else "never")
    if fail_on != "never":
        found = getattr(screening.counts, fail_on)
        allowed = int(allow(screening.counts.total)) if allow else 0
        outcome = "failed" if found > allowed else "passed"
        click.echo(f"Check {outcome}: {found:,} {fail_on}, {allowed:,} allowed")
        sys.exit(FAILED_CHECK if found > allowed else 0)


@main.command("open", short_help="Inspect and rule on the outliers in a browser.")
@click.option("--reviewer", metavar="NAME", help="Who gives the verdicts.  [default: your login]")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="The port to serve on.  [default: a free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@shared_options
def open_inspector(
    reviewer: str | None, port: int | None, no_browser: bool, **options: Any
) -> None:
    """Open the inspector in a browser, with no notebook.

    It is served to this computer only, and only to a visitor with the token in the printed
    address. Each verdict is saved as it is given, so Ctrl+C loses nothing.

    \b
    Examples:
      outlier-widget open plant.csv --id day
      outlier-widget open photos/ --labels photos.verdicts.jsonl
    """
    from .inspector import serve

    job = job_of(**options)
    with closing(ow.Review(_screened(job, top=0), job.labels, reviewer)) as review:
        click.echo(f"Verdicts go to {inert(str(review.path))}")
        serve(review, Path(job.source).absolute().name, port, browser=not no_browser)
