"""What has to be put right in a backup before it takes the database's place."""

from bot.dice.sources import Randomness
from bot.game.history import forgetting
from bot.rules.ruleset import Ruleset
from bot.store import backups, retention, tables
from bot.store.backups import Forgotten
from bot.store.database import Db


def renew(randomness: Randomness, rulesets: list[Ruleset], forgotten: list[Forgotten], db: Db) -> None:
    """`forgotten` comes from the database that is being replaced."""
    # A seed in the backup may have been revealed since, which would let players foresee their dice.
    for table_id in backups.table_ids(db):
        tables.rotate_seed(db, table_id, randomness.seed())
    # Someone who was forgotten before the backup was made may have come back, and is left alone.
    since = [each for each in forgotten if backups.note_if_new(db, each)]
    users = {retention.user_hash(user_id): user_id for user_id in retention.known_users(db)} if since else {}
    for each in since:
        if user_id := users.get(each.user_hash):
            forgetting.forget_at_once(db, user_id, each.guild_id or None, each.time, rulesets)
