"""`graphtalk evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from graphtalk.desk import Desk
from graphtalk.errors import InputError
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.seq2seq.responder import Responder
from graphtalk_model.corpora.dialog_babi import TASKS
from graphtalk_model.corpora.multiwoz import NAMES as MULTIWOZ
from graphtalk_model.corpora.named import NAMES, data_folder
from graphtalk_model.evaluation.closed_loop import command as interactive
from graphtalk_model.evaluation.simulator import evaluate as simulation


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="M", help="a shipped model or a folder")
    add("--corpus", metavar="C", help=f"held-out transcripts for a simulated user, or {', '.join(NAMES)}")
    add("--data", type=Path, metavar="DIR", help="the corpora (default: where `data fetch` puts them)")
    add("--kb", type=Path, metavar="PATH", help="the tables to draw goals from")
    add("--split", default="test", choices=("dev", "test", "test-oov"), help="test-oov is babi5's")
    add("--predictions", type=Path, metavar="FILE", help="write what the model said")
    add("--sample", type=int, metavar="N", help="on MultiWOZ, score N dialogues, drawn by --seed")
    add("--masks", action="store_true", help="on DSTC2 and bAbI, keep the grounding masks on, as in serving")
    add("--consensus", action="store_true", help="choose among the likeliest responses, and do not decode greedily")
    add("--interactive", action="store_true", help="play a user against the assistant")
    add("--seed", type=int, default=1, metavar="N")
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))
    add("--json", action="store_true", help="print the figures as JSON")
    interactive.add_arguments(parser)
    simulation.add_arguments(parser)


def run(args: Namespace) -> None:
    figures = evaluate(args)
    print(json.dumps(figures, ensure_ascii=False) if args.json else "\n".join(_lines(figures)))


def evaluate(args: Namespace) -> dict[str, Any]:
    if args.split == "test-oov" and (args.corpus != "babi5" or args.interactive):
        raise InputError("Only --corpus babi5 has the split test-oov. Choose dev or test.")
    if args.sample is not None and (args.corpus not in MULTIWOZ or args.interactive):
        raise InputError("--sample is for scoring on --corpus multiwoz. With --interactive, give --goals.")
    bundle = Bundle.open(args.model)
    is_file = args.corpus and args.corpus not in NAMES and Path(args.corpus).is_file()
    if args.interactive or (is_file and bundle.manifest.kind == "assistant"):
        figures = interactive.run(args)
    elif bundle.manifest.kind == "simulator":
        figures = simulation.run(bundle, args)
    else:
        figures = _on_corpus(bundle, args)
    return {name: _rounded(figure) for name, figure in figures.items()}


def _on_corpus(bundle: Bundle, args: Namespace) -> dict[str, Any]:
    if args.corpus not in NAMES:
        raise InputError(f"Give --corpus as one of {', '.join(NAMES)}, or pass --interactive.")
    figures, lines = (_on_multiwoz if args.corpus in MULTIWOZ else _on_imitated)(bundle, args)
    if args.predictions:
        args.predictions.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return figures


def _on_multiwoz(bundle: Bundle, args: Namespace) -> tuple[dict[str, Any], list[str]]:
    # Imported here because they need the `train` extra, and --interactive does not.
    from graphtalk_model.evaluation.scoring import multiwoz, multiwoz_desk

    responder = _responder(bundle, args) if bundle.manifest.format == 1 else None
    if args.consensus:
        raise InputError("MultiWOZ is scored as the assistant is served, which is greedily. Leave out --consensus.")
    if args.failures:
        args.failures.write_text("")  # so that a bad path fails before the run, and not after it
    data = data_folder(args.data)
    dialogues = multiwoz.choose_dialogues(args.corpus, data, args.split, args.sample, args.seed)
    if responder:
        result = multiwoz.evaluate(responder, dialogues, data)
    else:
        result = multiwoz_desk.evaluate(Desk(bundle, choose_device(args.device, [bundle])), dialogues, data)
    if args.failures:
        args.failures.write_text(result.failures, encoding="utf-8")
    by_id = {name.lower().removesuffix(".json"): turns for name, turns in result.predictions.items()}
    return result.figures, [json.dumps(by_id)]


def _on_imitated(bundle: Bundle, args: Namespace) -> tuple[dict[str, Any], list[str]]:
    from graphtalk_model.evaluation.scoring import camrest, dialog_babi

    if bundle.manifest.format > 1:
        raise InputError(
            f'{args.corpus} scores a model on repeating its responses word for word, and "{args.model}" answers from '
            "templates. Give --corpus multiwoz, or pass --interactive."
        )
    responder, data = _responder(bundle, args), data_folder(args.data)
    if args.corpus not in TASKS:
        return camrest.evaluate(responder, data, args.split, consensus=args.consensus)
    task = TASKS[args.corpus]
    return dialog_babi.evaluate(responder, task, data, args.split, grounded=args.masks, consensus=args.consensus)


def _responder(bundle: Bundle, args: Namespace) -> Responder:
    responder = Responder(bundle, choose_device(args.device, [bundle]))
    if (args.corpus in MULTIWOZ) == responder.settings.restates:
        trained = bundle.manifest.training.get("corpus")
        raise InputError(f'"{args.model}" was trained on {trained}, and does not write the lookups of {args.corpus}.')
    return responder


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(inner) for name, inner in value.items()}
    return round(value, 2) if isinstance(value, float) else value


def _lines(figures: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for name, value in figures.items():
        lines += (
            [f"{indent}{name}", *_lines(value, indent + "  ")]
            if isinstance(value, dict)
            else [f"{indent}{name}: {value}"]
        )
    return lines
