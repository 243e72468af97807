from bench.populate import populate
from bench.processes import bot_process
from bench.tour import Tour

# What takes long by its nature, is measured apart, or would undo the table.
LEFT_OUT = {"/fairness verify", "/history export", "/history luck", "/privacy export", "/character give"}
LEFT_OUT |= {"/table create", "/table remove", "/pool call", "/pool rules"}


async def test_the_benchmarks_tour_runs_and_misses_no_command(discord, database):
    populate(database, total=300, servers=4)
    tour = Tour(discord)
    async with bot_process(discord, database):
        await tour.once()
    offered = {
        f"/{command['name']} {option['name']}" if option["type"] == 1 else f"/{command['name']}"
        for command in discord.commands
        for option in command["options"] or [{"type": None}]
    }
    missed = offered - {label.partition(" (")[0] for label in tour.seconds}
    assert {name for name in missed if not name.endswith(" odds")} == LEFT_OUT
