from pathlib import Path
from typing import Annotated, Any

import typer

from config.errors import InputError
from config.extras import require_extra
from models.metrics import METRICS, require_metric
from robot_app.cli.attempt import Attempt
from robot_app.cli.options import Models
from robot_app.outputs import PLOT, prepare_output, write_report
from robot_app.session.terminal import printable

app = typer.Typer()
_COMPARED = ("ehd", "chd", "colour", "correlation", "default")


@app.command()
def evaluate(
    logs: Annotated[list[Path] | None, typer.Argument(metavar="[LOG]...", help="Logs, for --judged.")] = None,
    coco: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Measure AP on these labelled photographs.")
    ] = None,
    judged: Annotated[
        bool, typer.Option("--judged", help="Tally the verdicts in the logs of judged sessions.")
    ] = False,
    models: Models = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="M", help=f"Only this metric, and no study: {', '.join(METRICS)}. Repeatable."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the simulated frames.")] = 0,
    per_cell: Annotated[
        int, typer.Option(min=1, max=1000, help="Simulated frames for each of the 20 cells.")
    ] = 30,
    study: Annotated[bool, typer.Option(help="Also vary the EHD's steps, shift cost and direction.")] = True,
    report: Annotated[Path | None, typer.Option(metavar="F.json", help="Write every figure here.")] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write plots here (the plots extra).")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="With --judged: write the confirmed frames as a COCO set."),
    ] = None,
) -> None:
    """Measure recognition: the papers' tables on simulated frames, or AP on photographs."""
    metrics = list(dict.fromkeys(metric or ()))
    for name in metrics:
        require_metric(name)
    if judged != bool(logs) or (export and not judged):
        raise InputError("logs and --export go with --judged: evaluate --judged LOG... [--export DIR]")
    if judged and (coco or models or metrics):
        raise InputError("--judged tallies what was recorded, so it takes no --coco, --models or --metric")
    if coco and len(metrics) > 1:
        raise InputError("--coco measures one --metric at a time")
    if plots:
        require_extra("plots", "--plots")
    with_study = study and not metrics
    metrics = metrics or (["default"] if coco else list(_COMPARED))
    simulated_plots = ["metrics", *["sweep"] * ("default" in metrics), *["study"] * with_study]
    plot_names = ["judged"] if logs else ["curves"] if coco else simulated_plots
    pictures = [plots / f"{name}.png" for name in plot_names] if plots else []
    for picture in pictures:
        prepare_output(picture, PLOT)
    with Attempt(report, [coco, export, *(logs or ()), *pictures]):
        from robot_app.evaluation.tables import describe

        if logs:
            result = _tally_logs(logs, export)
        else:
            from models.library import Library
            from robot_app.evaluation.photographs import evaluate_photographs
            from robot_app.evaluation.simulated import evaluate_simulated

            library = Library.load(models)
            if coco:
                result = evaluate_photographs(library, coco, metrics[0])
            else:
                result = evaluate_simulated(
                    library, metrics, seed=seed, per_cell=per_cell, with_study=with_study
                )
        write_report(report, result)
    print(printable(describe(result)))
    if plots:
        from robot_app.evaluation.plots import write_plots

        print(printable(f"Plots: {', '.join(map(str, write_plots(result, plots)))}"))
    if result.get("skipped"):
        raise InputError("\n".join([*result["skipped"], "The figures above leave these photographs out."]))


def _tally_logs(logs: list[Path], export: Path | None) -> dict[str, Any]:
    from robot_app.evaluation.judged import evaluate_verdicts
    from robot_app.session.verdicts import COCO_FILE, export_coco, read_verdicts

    verdicts = []
    for log in {path.resolve(): path for path in logs}.values():
        if not (found := read_verdicts(log)):
            raise InputError(f"{log}: it holds no verdicts, so that session was not judged")
        verdicts += found
    if export:
        frames = export_coco(verdicts, export)
        nothing = "No judged frame has a box that covers an object, so nothing was exported."
        print(printable(f"{frames} confirmed frames: {export / COCO_FILE}" if frames else nothing))
    return evaluate_verdicts(verdicts)
