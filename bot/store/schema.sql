-- The current format. A column named `body` holds a record from bot/store/records.py: as JSON for tables, sheets
-- and presets, and as MessagePack for what there is much of.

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
    draws INTEGER NOT NULL DEFAULT 0,
    gm_channel_id INTEGER
);
CREATE INDEX tables_by_guild ON tables (guild_id);
CREATE INDEX tables_by_gm_channel ON tables (gm_channel_id) WHERE gm_channel_id IS NOT NULL;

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
    copy_id INTEGER, -- Null until a roll has used the sheet as it now is.
    PRIMARY KEY (character_id, ruleset)
) WITHOUT ROWID;

-- A sheet as it was for some rolls, which a ruling replays. It outlives its character, as the rolls do.
CREATE TABLE sheet_copies (
    id INTEGER PRIMARY KEY,
    guild_id INTEGER NOT NULL REFERENCES guilds ON DELETE CASCADE,
    body BLOB NOT NULL
);
CREATE INDEX sheet_copies_by_guild ON sheet_copies (guild_id);

-- The characters that players have brought to a table, which are the only ones that its GMs can touch.
CREATE TABLE table_characters (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    place INTEGER NOT NULL DEFAULT 0, -- 0 out of the party, 1 in it, 2 its player's active character.
    PRIMARY KEY (table_id, character_id)
) WITHOUT ROWID;
CREATE INDEX table_characters_by_character ON table_characters (character_id);

CREATE TABLE effects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    body BLOB NOT NULL
);
CREATE INDEX effects_by_character ON effects (character_id, table_id);
CREATE INDEX effects_by_table ON effects (table_id);

CREATE TABLE hit_points (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    body BLOB NOT NULL
);
CREATE INDEX hit_points_by_character ON hit_points (character_id, table_id);
CREATE INDEX hit_points_by_table ON hit_points (table_id);

-- What one command's rolls share.
CREATE TABLE roll_sets (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    table_id INTEGER NOT NULL,
    ruleset TEXT NOT NULL,
    author_id INTEGER,
    label TEXT,
    exposure INTEGER NOT NULL,
    in_inbox INTEGER NOT NULL,
    is_open INTEGER NOT NULL,
    topic TEXT,
    deadline INTEGER,
    is_repeat INTEGER NOT NULL DEFAULT 0,
    body BLOB NOT NULL
);
CREATE INDEX roll_sets_by_ruleset ON roll_sets (table_id, ruleset);
CREATE INDEX roll_sets_by_author ON roll_sets (author_id, table_id);
CREATE INDEX roll_sets_in_inbox ON roll_sets (table_id) WHERE in_inbox;
CREATE INDEX roll_sets_open ON roll_sets (table_id) WHERE is_open;
CREATE INDEX roll_sets_open_repeats ON roll_sets (table_id) WHERE is_open AND is_repeat;
CREATE INDEX roll_sets_by_topic ON roll_sets (table_id, topic) WHERE topic IS NOT NULL;
CREATE INDEX roll_sets_by_deadline ON roll_sets (deadline) WHERE deadline IS NOT NULL;

CREATE TABLE rolls (
    roll_set_id INTEGER NOT NULL REFERENCES roll_sets ON DELETE CASCADE,
    position INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (roll_set_id, position)
);

-- Finds the roll sets in which a character rolled, or was the source.
CREATE TABLE appearances (
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    table_id INTEGER NOT NULL,
    ruleset TEXT NOT NULL,
    roll_set_id INTEGER NOT NULL,
    PRIMARY KEY (character_id, table_id, ruleset, roll_set_id)
) WITHOUT ROWID;

-- The messages that show a roll set. `kind` and `recipient` are a Destination.
CREATE TABLE cards (
    roll_set_id INTEGER NOT NULL REFERENCES roll_sets ON DELETE CASCADE,
    kind INTEGER NOT NULL,
    recipient INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (roll_set_id, kind, recipient)
) WITHOUT ROWID;

-- A GM's private reply can be edited only through its interaction's token, which lasts a quarter of an hour.
CREATE TABLE gm_copies (
    roll_set_id INTEGER NOT NULL REFERENCES roll_sets ON DELETE CASCADE,
    message_id INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    token TEXT NOT NULL,
    expires INTEGER NOT NULL,
    PRIMARY KEY (roll_set_id, message_id)
) WITHOUT ROWID;

-- Messages that are owed: a notice, or else a roll set's card. A row goes once its message is shown.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    kind INTEGER NOT NULL,
    recipient INTEGER NOT NULL,
    roll_set_id INTEGER,
    notice BLOB,
    version INTEGER NOT NULL, -- Rises each time that the card changes while it is owed.
    route INTEGER NOT NULL, -- The process that serves this server sends it. 0 stands for DMs.
    held_by INTEGER, -- The run of the bot that is sending it as an interaction's reply.
    token TEXT, -- That interaction's, with which a later run can ask whether the reply arrived.
    since INTEGER NOT NULL
);
CREATE UNIQUE INDEX outbox_by_card ON outbox (roll_set_id, kind, recipient) WHERE notice IS NULL;
CREATE INDEX outbox_by_recipient ON outbox (recipient);

-- Failed messages that a GM has yet to hear of.
CREATE TABLE alerts (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (table_id, user_id, problem)
) WITHOUT ROWID;

CREATE TABLE dm_channels (
    user_id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL
);

-- Lets a restore forget again those who were forgotten after its backup was made. Server 0 is every server.
CREATE TABLE forgotten (
    user_hash BLOB NOT NULL,
    guild_id INTEGER NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (user_hash, guild_id)
) WITHOUT ROWID;

CREATE TABLE host_notes (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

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
