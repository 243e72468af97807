-- Columns named `body` hold JSON, in the shape of a record in bot/store/records.py.

CREATE TABLE guilds (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    left_at INTEGER
);
CREATE INDEX guilds_left ON guilds (left_at) WHERE left_at IS NOT NULL;

-- A table's id is that of its server, category or channel.
CREATE TABLE tables (
    id INTEGER PRIMARY KEY,
    guild_id INTEGER NOT NULL REFERENCES guilds ON DELETE CASCADE,
    name TEXT,
    archived INTEGER NOT NULL DEFAULT 0,
    body BLOB NOT NULL,
    seed TEXT NOT NULL,
    seed_number INTEGER NOT NULL DEFAULT 1,
    draws INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX tables_by_guild ON tables (guild_id);

CREATE TABLE revealed_seeds (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    number INTEGER NOT NULL,
    seed TEXT NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;

CREATE TABLE encounters (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    number INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;

-- A `holder` is a user who has been seen with a GM role. It grants nothing: it says where to look from a DM.
CREATE TABLE gms (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('user', 'role', 'holder')),
    id INTEGER NOT NULL,
    since INTEGER NOT NULL,
    PRIMARY KEY (table_id, kind, id)
) WITHOUT ROWID;
CREATE INDEX gms_by_id ON gms (kind, id);

CREATE TABLE chosen_tables (
    user_id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE
);
CREATE INDEX chosen_tables_by_table ON chosen_tables (table_id);

-- An NPC has a table and no owner; for any other character `npc_table` is 0.
CREATE TABLE characters (
    id INTEGER PRIMARY KEY,
    guild_id INTEGER NOT NULL REFERENCES guilds ON DELETE CASCADE,
    npc_table INTEGER NOT NULL,
    owner_id INTEGER,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    count INTEGER NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0 -- Rises with each deletion of the same name.
);
CREATE UNIQUE INDEX characters_by_name ON characters (guild_id, npc_table, key, deleted);
CREATE INDEX characters_by_owner ON characters (owner_id, guild_id);

CREATE TABLE sheets (
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    ruleset TEXT NOT NULL,
    body BLOB NOT NULL,
    edited INTEGER, -- Since the last open save; null until there has been one.
    PRIMARY KEY (character_id, ruleset)
) WITHOUT ROWID;

CREATE TABLE party (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    PRIMARY KEY (table_id, user_id)
) WITHOUT ROWID;
CREATE INDEX party_by_character ON party (character_id);

CREATE TABLE effects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    body BLOB NOT NULL
);
CREATE INDEX effects_by_character ON effects (character_id, table_id);
CREATE INDEX effects_by_table ON effects (table_id);

-- One command's rolls. The columns besides `body` repeat parts of it, for searching.
CREATE TABLE challenges (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    table_id INTEGER NOT NULL,
    ruleset TEXT NOT NULL,
    author_id INTEGER,
    exposure INTEGER NOT NULL,
    in_inbox INTEGER NOT NULL,
    label TEXT,
    topic TEXT,
    body BLOB NOT NULL
);
CREATE INDEX challenges_by_ruleset ON challenges (table_id, ruleset);
CREATE INDEX challenges_by_author ON challenges (author_id, table_id);
CREATE INDEX challenges_in_inbox ON challenges (table_id) WHERE in_inbox;
CREATE INDEX challenges_by_topic ON challenges (table_id, topic) WHERE topic IS NOT NULL;

CREATE TABLE seats (
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    table_id INTEGER NOT NULL,
    ruleset TEXT NOT NULL,
    challenge_id INTEGER NOT NULL,
    PRIMARY KEY (character_id, table_id, ruleset, challenge_id)
) WITHOUT ROWID;

-- The messages that show a challenge. User 0 is the channel. One is owed while `wanted` is ahead of `shown`.
CREATE TABLE posts (
    challenge_id INTEGER NOT NULL REFERENCES challenges ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    as_gm INTEGER NOT NULL DEFAULT 0,
    channel_id INTEGER,
    message_id INTEGER,
    wanted INTEGER NOT NULL DEFAULT 0,
    shown INTEGER NOT NULL DEFAULT 0,
    tell_id INTEGER, -- The GM who has yet to hear that it failed.
    PRIMARY KEY (challenge_id, user_id)
) WITHOUT ROWID;
CREATE INDEX posts_owed ON posts (challenge_id) WHERE wanted > shown;
CREATE INDEX posts_failed ON posts (tell_id) WHERE tell_id IS NOT NULL;
CREATE INDEX posts_by_user ON posts (user_id) WHERE user_id != 0;

-- A table's presets have owner 0. A player's are scoped to the server, and follow them between its tables.
CREATE TABLE presets (
    guild_id INTEGER NOT NULL REFERENCES guilds ON DELETE CASCADE,
    scope_id INTEGER NOT NULL,
    owner_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (guild_id, scope_id, owner_id, key)
) WITHOUT ROWID;
CREATE INDEX presets_by_owner ON presets (owner_id);
