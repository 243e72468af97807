"""The demo's opening scene.

Each line is a person, and then a slash command as the manual would print it or a [button] that they press. After a
bar come the faces that its dice will show.
"""

SERVER = "The Dragon's Den"
CHANNEL = "tuesday-game"
# The first one owns the server, and is who the page opens as.
PEOPLE = ("GM", "Troppus", "Simeon", "Snablet", "Johnny")

# The answers to these are cleared from the channel.
SETUP = """\
GM /gm add user:@GM
GM /table settings ruleset:d20
Troppus /character create name:Troppus
Troppus /sheet stats:STR 18, DEX 12, CON 18, INT 8, WIS 10, CHA 10, hp 58, resistant fire
Troppus /skill sheet stats:dexterity 3, dodge 4, constitution 4, endurance 2, mind 0, perception 1, hero points 2
Troppus /percentile sheet stats:CON 22, MA 8, WP 12, Luck 14, PER 11, level 4
Troppus /percentile gear name:Healing draught material:potion
Troppus /codex sheet stats:STR 18, DEX 12, CON 16, INT 8
Troppus /mixed sheet stats:poison 11, spells 15
Troppus /pool sheet stats:Reflex 8
Simeon /character create name:Simeon
Simeon /sheet stats:STR 9, DEX 13, CON 12, INT 17, WIS 16, CHA 11, hp 40
Simeon /skill sheet stats:dexterity 1, dodge 2, electromagnetic 3, constitution 1, mind 3, perception 2, hero points 1
Simeon /percentile sheet stats:CON 11, MA 21, WP 18, Luck 10, PER 16, level 4
Simeon /codex sheet stats:STR 9, DEX 13, CON 12, INT 17
Simeon /mixed sheet stats:poison 14, spells 12
Simeon /pool sheet stats:Reflex 10
Snablet /character create name:Snablet
Snablet /sheet stats:STR 8, DEX 12, CON 10, INT 16, WIS 8, CHA 14, hp 44
Snablet /skill sheet stats:intelligence 2, elemental 4, dexterity 1, constitution 0, mind 2, perception 1, armoured no
Snablet /percentile sheet stats:CON 9, MA 24, WP 17, Luck 12, PER 13, level 3
Snablet /codex sheet stats:STR 8, DEX 12, CON 10, INT 16
Snablet /mixed sheet stats:poison 14, spells 12
Snablet /pool sheet stats:Reflex 9
Johnny /character create name:Johnny
Johnny /sheet stats:STR 11, DEX 18, CON 14, INT 10, WIS 12, CHA 15, proficiency 3, proficient DEX, hp 46
Johnny /skill sheet stats:dexterity 4, dodge 3, constitution 2, mind 1, perception 3, hero points 1
Johnny /percentile sheet stats:CON 13, MA 10, WP 11, Luck 25, PER 18, level 2
Johnny /codex sheet stats:STR 11, DEX 18, CON 14, INT 10
Johnny /mixed sheet stats:poison 13, spells 16
Johnny /pool sheet stats:Reflex 13
Johnny /pool gear name:Alacrity Charm bonus:1d4 rating:Reflex
GM /npc add name:Goblin count:6 stats:STR 8, DEX 14, CON 10, INT 10, WIS 8, CHA 8, hp 15
GM /npc add name:Orc count:3 stats:STR 16, DEX 12, CON 16, INT 7, WIS 11, CHA 10, hp 15
GM /skill sheet who:Goblin stats:dexterity 2, dodge 1, constitution 0, mind -1
"""

OPENING = """\
GM /time round
GM /call what:DEX target:14 damage:5d6 fire against:Dragon's breath who:party, Goblin | 4 15 12 9 18 13 4 2 5 3 3
Troppus [Roll] | 7
Simeon [Roll] | 15
Snablet [Roll] | 5
Johnny [Roll] | 11

GM [Next round]
GM /call what:WIS target:13 against:Dragon's roar inflicts:Frightened, -2, save ends
Troppus [Roll] | 14
Simeon [Roll] | 11
GM [Roll the rest] | 6 9

GM [Next round]
Snablet [Roll] | 10
Johnny [Roll] | 16
GM /call what:CON target:12 against:Fumes inflicts:Poisoned, 3 rounds, 1d4 poison who:party, Goblin | 5 14 8 17
Simeon [Roll] | 4
GM [Roll the rest] | 12 15 10

GM [Next round] | 4 2 3
Snablet [Roll] | 13

GM [Next round] | 3 3 1
Snablet [Roll] | 17

GM [Next round] | 2 4
GM /call what:DEX target:14 damage:5d6 fire against:Dragon's breath who:party, Goblin | 6 16 3 4 2 6 1
Troppus [Roll] | 9
Simeon [Roll] | 14
"""

TRY_IT = """\
It is round 6. **Viewing as** picks who you are. Press **Roll** as Snablet or Johnny, or **Roll the rest** as the GM.
Type `/`, paste a whole command, or tap one of these and send it:
`/help`
`/hp list`
`/save what:DEX target:13 who:Orc damage:3d6 fire`
`/save what:WIS target:13 who:Simeon secrecy:secret`
Secret results go to the GM's **DMs**."""
