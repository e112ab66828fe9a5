"""`graphtalk evaluate M --interactive`."""

import argparse
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from msgspec import structs

from graphtalk.assistant import Assistant
from graphtalk.dialogue.booking_slots import TEXT_KINDS
from graphtalk.engine import read_config
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, load_kb
from graphtalk.kb.catalog import Catalog as DeskCatalog
from graphtalk.kb.config import Config
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.responder import bundled_kb
from graphtalk.seq2seq.schema import Schema
from graphtalk_model.evaluation.closed_loop.acts import User
from graphtalk_model.evaluation.closed_loop.agenda_user import AgendaUser
from graphtalk_model.evaluation.closed_loop.booking_desk import BookingDesk
from graphtalk_model.evaluation.closed_loop.episode import Episode, play
from graphtalk_model.evaluation.closed_loop.goals import Goal, GoalSampler, kinds_of
from graphtalk_model.evaluation.closed_loop.keyboard import sample_habit
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon
from graphtalk_model.evaluation.closed_loop.mining import HeldOut, mine
from graphtalk_model.evaluation.closed_loop.off_topic import fallback_rates
from graphtalk_model.evaluation.closed_loop.phrasebook import Phrasebook
from graphtalk_model.evaluation.closed_loop.report import percent, summarise, transcripts
from graphtalk_model.evaluation.closed_loop.sources import held_out
from graphtalk_model.evaluation.closed_loop.world import NOW, World
from graphtalk_model.labelling.transcripts.bookings import details_named

if TYPE_CHECKING:
    from graphtalk_model.evaluation.closed_loop.learned_user import LearnedUsers

_SCHEMA = "schema.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with --interactive")
    group.add_argument("--goals", type=int, default=500, metavar="N", help="conversations to play (default: 500)")
    group.add_argument("--domains", type=int, default=1, choices=(1, 2, 3), help="domains in each goal (default: 1)")
    group.add_argument("--failures", type=Path, metavar="FILE", help="save the conversations that went wrong")
    group.add_argument("--user", metavar="M", help="a simulator, such as town-sim, to play the user")
    group.add_argument("--off-topic", type=Path, metavar="FILE", help="report fallback rates on these messages instead")


def run(args: argparse.Namespace) -> dict[str, Any]:
    if args.goals < 1:
        raise InputError(f"--goals is {args.goals}. Ask for at least 1.")
    desk = BookingDesk()
    bundle = Bundle.open(args.model)
    kb = load_kb(Path(args.kb)) if args.kb else bundled_kb(bundle)
    is_tuned = bundle.manifest.format > 1 and _SCHEMA in bundle.manifest.files
    config = _without_contact_details(read_config(None, None, bundle)) if is_tuned else None
    assistant = Assistant(args.model, kb, config=config, device=args.device, on_action=desk, clock=lambda: NOW)
    assert kb is not None
    if bundle.manifest.format == 1:
        world = _world(assistant.catalog)
    else:
        world = _own_world(bundle.read_json(_SCHEMA, Schema), kb, assistant.catalog) if is_tuned else _town_world(kb)
    data = Path(args.data) if args.data and not args.user else None
    source = held_out(world, None if args.user else args.corpus, data, args.split)
    if args.off_topic:
        return fallback_rates(assistant, world, args.off_topic, args.split, source, Random(args.seed))
    if args.failures:
        args.failures.write_text("")  # so that a bad path fails before the run, and not after it

    learned = None
    if args.user:
        from graphtalk_model.evaluation.closed_loop.learned_user import LearnedUsers

        learned = LearnedUsers(args.user, kb, world)
    episodes, phrasebook = rehearse(
        assistant,
        desk,
        world,
        source,
        goals=args.goals,
        seed=f"{args.seed} {args.split}",
        domains=args.domains,
        learned=learned,
    )
    if args.failures:
        args.failures.write_text(transcripts(episodes), encoding="utf-8")
    human = {} if learned else {"human_phrasings": percent(phrasebook.used["human"], phrasebook.used.total())}
    return {"domains": args.domains, **human, **summarise(episodes)}


def _without_contact_details(config: Config) -> Config:
    """The simulated user has no name, number or address to give."""
    tables = {
        name: structs.replace(table, booking=table.booking and tuple(d for d in table.booking if d not in TEXT_KINDS))
        for name, table in config.tables.items()
    }
    return structs.replace(config, tables=tables)


def _own_world(schema: Schema, kb: KnowledgeBase, served: DeskCatalog) -> World:
    """Goals follow what the transcripts' customers searched by. Tables and details are named as in the actions."""
    names = {source: name for name, source in served.sources.items()}
    tables, rows = [], {}
    for index in Catalog(schema, kb).tables.values():
        name = names[index.source]
        details = details_named([detail.name for detail in served.tables[name].schema.details], index.schema)
        tables.append(structs.replace(index.schema, name=name, details=details))
        rows[name] = index.rows
    return World(structs.replace(schema, tables=tuple(tables)), rows)


def _town_world(kb: KnowledgeBase) -> World:
    """`desk` meets the goals that `town` does, and is not judged by its own understanding of the tables."""
    schema = Bundle.open("town").read_json(_SCHEMA, Schema)
    try:
        return _world(Catalog(schema, kb))
    except InputError as error:
        raise InputError(
            "The simulated user needs tables like the sample town's: restaurant, hotel, attraction or train, with "
            "their columns. For other tables, write conversations and run `graphtalk test`."
        ) from error


def _world(catalog: Catalog) -> World:
    return World(catalog.schema, {name: table.rows for name, table in catalog.tables.items()})


def rehearse(
    assistant: Assistant,
    desk: BookingDesk,
    world: World,
    source: HeldOut,
    *,
    goals: int,
    seed: str,
    domains: int = 1,
    learned: "LearnedUsers | None" = None,
) -> tuple[list[Episode], Phrasebook]:
    """Play goals against an assistant whose bookings go to `desk`."""
    sampler, lexicon = GoalSampler(world, domains), Lexicon(world)
    phrasebook = Phrasebook(world, mine(source, world.schema))
    episodes = []
    for number in range(goals):
        # Each goal has a generator of its own, so that two models meet the same goals.
        random = Random(f"{seed} {number}")
        goal = sampler.sample(random)
        user: User
        if learned:
            goal = _plain(goal)
            user, kinds = learned.start(goal, random.getrandbits(31)), kinds_of(goal, world)
        else:
            habit = sample_habit(random)
            user, kinds = (
                AgendaUser(goal, world, phrasebook, habit, random),
                {*kinds_of(goal, world), f"typing:{habit}"},
            )
        desk.expect(world, goal, random)
        episodes.append(play(goal, kinds, user, assistant.conversation().say, world, lexicon))
    return episodes, phrasebook


def _plain(goal: Goal) -> Goal:
    """A simulator is given slots and values only, so it cannot be told to change its mind or to meet a refusal."""
    return tuple(
        replace(
            task,
            first=task.final,
            twist="by_name" if task.twist == "by_name" else "plain",
            stepwise=False,
            carried={},
            booking=task.booking and replace(task.booking, setback=None),
        )
        for task in goal
    )
