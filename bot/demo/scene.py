"""The demo's opening scene. Each line is who types it, and then a slash command as the manual would print it."""

SERVER = "The Dragon's Den"
CHANNEL = "tuesday-game"
# The first one owns the server, and is who the page opens as.
PEOPLE = ("GM", "Troppus", "Simeon", "Snablet", "Johnny")

# The answers to these are cleared from the channel.
SETUP = """\
GM /gm add user:@GM
Troppus /character create name:Troppus
Troppus /skill sheet stats:dexterity 3, dodge 4, constitution 4, endurance 2, mind 0, perception 1, hero points 2
Troppus /percentile sheet stats:CON 22, MA 8, WP 12, Luck 14, PER 11, level 4
Troppus /percentile gear name:Healing draught material:potion
Troppus /codex sheet stats:STR 18, DEX 12, CON 16, INT 8
Troppus /mixed sheet stats:poison 11, spells 15
Simeon /character create name:Simeon
Simeon /skill sheet stats:dexterity 1, dodge 2, electromagnetic 3, constitution 1, mind 3, perception 2, hero points 1
Simeon /percentile sheet stats:CON 11, MA 21, WP 18, Luck 10, PER 16, level 4
Simeon /codex sheet stats:STR 9, DEX 13, CON 12, INT 17
Simeon /mixed sheet stats:poison 14, spells 12
Snablet /character create name:Snablet
Snablet /skill sheet stats:intelligence 2, elemental 4, dexterity 1, constitution 0, mind 2, perception 1, armoured no
Snablet /percentile sheet stats:CON 9, MA 24, WP 17, Luck 12, PER 13, level 3
Snablet /codex sheet stats:STR 8, DEX 12, CON 10, INT 16
Snablet /mixed sheet stats:poison 14, spells 12
Johnny /character create name:Johnny
Johnny /skill sheet stats:dexterity 4, dodge 3, constitution 2, mind 1, perception 3, hero points 1
Johnny /percentile sheet stats:CON 13, MA 10, WP 11, Luck 25, PER 18, level 2
Johnny /codex sheet stats:STR 11, DEX 18, CON 14, INT 10
Johnny /mixed sheet stats:poison 13, spells 16
Johnny /pool sheet stats:Reflex 13
Johnny /pool gear name:Alacrity Charm bonus:1d4 rating:Reflex
GM /npc add name:Goblin count:6
GM /skill sheet who:Goblin stats:dexterity 2, dodge 1, constitution 0, mind -1
"""

OPENING = """\
GM /skill call kind:movement difficulty:14 element:fire against:Dragon's breath damage:6d6 who:party, Goblin
"""

TRY_IT = """\
**Viewing as** picks who you are. Press **Roll** as a player, or **Roll the rest** as the GM.
Type `/`, paste a line from the manual, or tap one of these and send it:
`/help`
`/mixed save kind:poison who:Simeon secrecy:secret`
Secret results go to the GM's **DMs**."""
