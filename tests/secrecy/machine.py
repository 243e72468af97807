"""Plays a random game in such a way that its twin differs only in what Ann, a player, and the admin mustn't see.

Bob is the player who is let in on things. Ann has Mira, who is in the party, and Pip, whose hidden saves are the same
in both twins so that they can be revealed. The Imps' stats, hit points and defences differ, so the table sees them
only in saves whose outcome is sure. The Rats' are the same, and they fall. The Shade is in only one of the twins.
"""

import random
from collections import Counter
from dataclasses import dataclass

import discord

from tests.harness import Form
from tests.secrecy.trials import (
    CONDITIONS,
    DAMAGE,
    DOOMED,
    LABELS,
    OPEN_DICE,
    RULESETS,
    SAFE,
    TARGETS,
    Trial,
    condition,
    trial,
)

SHEETS = {
    "codex": "STR {0}, DEX 12, CON {0}, INT 14",
    "d20": "STR 10, DEX {0}, Reflex {1}, Will 2, Breath {0}",
    "percentile": "CON {0}, WP 20, level {1}",
    "pool": "Reflex {1}, Grit 2",
    "skill": "mind {1}, dexterity {1}, constitution 1, intelligence 20, swim 80, climb 80, hero points 9",
    "mixed": "poison {0}",
}
DEFENCES = ("resistant fire", "immune poison", "vulnerable fire cold", "resistant poison cold")
LEVELS = ("open", "hidden-dc", "private", "blind", "secret")
MOVES = []


def move(times=1):
    def add(method):
        MOVES.extend([method] * times)
        return method

    return add


@dataclass
class Card:
    """A roll set that both twins have."""

    code: str
    secrecy: str
    trial: Trial
    is_group: bool
    anns: bool = False  # It is private, and Ann sees it.
    void: bool = False


class Machine:
    """`shared` makes the same choices in both twins, and `hidden` makes different ones."""

    def __init__(self, witness, seed, number):
        self.witness, self.game, self.seed, self.number = witness, witness.game, seed, number
        self.do, self.ok, self.press, self.submit = witness.do, witness.ok, witness.press, witness.submit
        self.gm, self.ann, self.bob = self.game.gm, self.game.ann, self.game.bob
        self.onlookers = (self.ann, self.game.admin)
        self.shared, self.hidden = random.Random(seed), random.Random(f"{seed} {number}")
        self.cards, self.ruleset, self.backroom, self.turns = [], None, None, Counter()

    async def play(self):
        await self.set_up()
        for step, method in enumerate(self.shared.sample(MOVES, len(MOVES))):
            self.shared = random.Random(f"{self.seed} step {step}")
            self.witness.heading = f"step {step}, {method.__name__}"
            self.witness.now = int(self.witness.now) + 100
            await method(self)
        self.witness.heading = "the end"
        await self.ok(self.gm, "fairness rotate")
        for person in self.onlookers:
            await self.witness.snoop(person)
        return self.witness.record(*self.onlookers)

    async def set_up(self):
        gm, hidden = self.gm, self.hidden
        await self.ok(self.ann, "character create", name="Pip")
        await self.ok(self.ann, "character use", name="Mira")
        await self.ok(gm, "table settings", typed_dice=True)
        await self.change_ruleset()
        for name in ("Imp", "Rat"):
            await self.ok(gm, "npc add", name=name, count=3)
        for ruleset, stats in SHEETS.items():
            for who in ("Mira", "Tor", "Pip"):
                await self.ok(gm, f"{ruleset} sheet", who=who, stats=f"{stats.format(14, 2)}, hp 150, resistant cold")
            secrets = f"{stats.format(hidden.randint(8, 18), hidden.randint(1, 6))}, {hidden.choice(DEFENCES)}"
            await self.ok(gm, f"{ruleset} sheet", who="Imp", stats=f"{secrets}, hp {hidden.randint(9_000, 9_999)}")
        await self.ok(gm, "d20 sheet", who="Rat", stats=f"{SHEETS['d20'].format(10, 1)}, hp 6")
        for who in ("Mira", "Tor", "Imp"):
            await self.ok(gm, "percentile gear", who=who, name="Cloak", bonus="1d4", material="cloth")
            await self.ok(gm, "percentile gear", who=who, name="Flask", material="potion")

    # What the moves are made of.

    def chance(self, share=0.5):
        return self.shared.random() < share

    def in_turn(self, choices):
        """Each seed starts where the last one left off, or near it, so that a few seeds use every choice."""
        self.turns[key := repr(choices)] += 1
        return choices[(2 * self.seed + self.turns[key]) % len(choices)]

    def dice_for(self, alike):
        luck = self.shared.random()
        return self.game.dice.alike(luck if alike else None)

    async def answered(self, person, answer):
        """One twin may be asked a question that the other isn't."""
        usual = ("Separate save", "Roll it all", "All of them", "Go on", "No, it targets each")
        while asked := [each for each in usual if each in answer.buttons]:
            answer = await self.press(person, answer, asked[0])
        return answer

    async def as_gm(self, command, **options):
        return await self.answered(self.gm, await self.do(self.gm, command, **options))

    def newest(self):
        return self.game.sql("SELECT code FROM roll_sets ORDER BY id DESC LIMIT 1")[0][0]

    def posted(self, card):
        return next((seen for seen in self.game.public() if card.code in seen), None)

    async def copy_of(self, card):
        return await self.ok(self.gm, "gm ruling", save=card.code, action="inspect")

    async def start(self, tried, who, secrecy, verb=None, *, anns=False, **more):
        """A GM's save or call. A call is answered at once, or left for later."""
        verb = verb or self.shared.choice(["save", "call"])
        more |= {"deadline": "1h"} if verb == "call" and not anns and self.chance() else {}
        command, options = tried.command(verb, self.ruleset)
        with self.dice_for(anns):
            answer = await self.as_gm(command, who=who, **options, **more, **{"secrecy": secrecy} if secrecy else {})
        assert not answer.refused, answer
        card = self.keep(secrecy or "mixed", tried, verb == "call" or who not in ("Mira", "Tor"), anns)
        if verb == "call":
            await self.answer(card)
        return card

    def keep(self, *facts):
        self.cards.append(Card(self.newest(), *facts))
        return self.cards[-1]

    async def answer(self, card):
        posted = self.posted(card)
        for person, label in (
            (self.ann, self.shared.choice(["Roll", "Roll with…"])),
            (self.bob, "Roll"),
            (self.gm, self.shared.choice(["Roll the rest", "Close"])),
        ):
            if self.chance(0.6) and label in posted.buttons:
                await self.press_and_fill_in(person, posted, label, card)

    async def press_and_fill_in(self, person, seen, label, card):
        with self.dice_for(card and card.anns):
            answer = await self.press(person, seen, label)
            if isinstance(answer, Form) and label == "Roll with…":
                own = {"bonus": "1d4", "advantage": ["advantage"]}
                # Whether a hero point was spent does show whether the save was one that could take it.
                if card and (card.secrecy != "blind" or not card.trial.any_ruleset):
                    own |= {"hero_point": True, "switches": ["hero_point"]}
                await self.submit(answer, **{k: v for k, v in own.items() if self.chance() and k in answer.inputs})

    def sure_trial(self, targets, **wanted):
        return trial(self.shared, sure=self.shared.choice([DOOMED, SAFE]), targets=targets, **wanted)

    async def any_card(self, wanted=lambda card: True):
        while not (cards := [card for card in self.cards if wanted(card)]):
            await self.shared.choice([self.open_save, self.hidden_dc_save, self.blind_save])()
        return self.shared.choice(cards[-6:])

    # The GM's saves and calls.

    @move(3)
    async def open_save(self):
        return await self.start(trial(self.shared), self.shared.choice(["Mira", "party", "party, -Tor"]), "open")

    @move(2)
    async def open_save_for_npcs(self):
        await self.start(self.sure_trial(self.shared), self.shared.choice(["Imp", "party, Imp 1-2"]), "open")

    @move(4)
    async def hidden_dc_save(self):
        who = self.shared.choice(["Mira", "party", "party, Imp"])
        return await self.start(self.sure_trial(self.hidden), who, "hidden-dc")

    @move()
    async def hidden_dc_edge(self):
        options = {"what": "swim + climb", "edge": True, "target": (2, 18)[self.number], "damage": "2d6"}
        await self.start(Trial("skill", options, SAFE), self.shared.choice(["Mira", "party"]), "hidden-dc")

    @move(2)
    async def private_save_for_bob(self):
        return await self.start(trial(self.hidden), self.shared.choice(["Tor", "Tor, Imp"]), "private")

    @move(2)
    async def private_save_for_ann(self):
        await self.start(trial(self.shared, steady=True), self.shared.choice(["Mira", "party"]), "private", anns=True)

    @move(4)
    async def blind_save(self):
        tried = trial(self.hidden, rulesets=self.shared.choice([OPEN_DICE, OPEN_DICE, ["skill"]]))
        return await self.start(tried, self.shared.choice(["Mira", "party", "party, Imp"]), "blind")

    @move(2)
    async def mixed_save(self):
        return await self.start(trial(self.hidden, rulesets=["mixed"]), self.shared.choice(["Mira", "party"]), None)

    @move(4)
    async def secret_saves(self):
        hidden = self.hidden
        for _ in range(hidden.randint(0, 2)):
            command, options = trial(hidden, rulesets=list(RULESETS)).command("save", self.ruleset)
            place = hidden.choice([{"secrecy": "secret"}, {"in_dm": True}, {"where": self.backroom}])
            place = place if all(place.values()) else {"secrecy": "secret"}
            await self.as_gm(command, who=hidden.choice(["Mira", "party", "Imp"]), **options, **place)
            if hidden.random() < 0.3:
                await self.rule_unseen(self.newest(), ["void", "reroll", "succeed", "amend"])
            if hidden.random() < 0.3:
                await self.do(self.gm, "gm reveal", save=self.newest(), user=self.bob)

    @move()
    async def every_ruleset(self):
        """At two levels, so that three seeds in a row use each ruleset at each level."""
        for secrecy in (LEVELS[(2 * self.seed + place) % len(LEVELS)] for place in (0, 1)):
            for ruleset in OPEN_DICE:
                tried = trial(self.shared if secrecy == "open" else self.hidden, rulesets=[ruleset])
                tried = self.sure_trial(self.hidden, rulesets=[ruleset]) if secrecy == "hidden-dc" else tried
                command, options = tried.command("save", None)
                assert not (await self.as_gm(command, who="Tor", secrecy=secrecy, **options)).refused

    @move()
    async def npc_as_source(self):
        options = {"what": "Burn", "level": self.hidden.randint(1, 9), "source": "Imp", "bonus": "150"}
        await self.start(Trial("codex", options, SAFE), "party", "hidden-dc")

    @move(2)
    async def death_saves(self):
        for _ in range(self.hidden.randint(0, 3)):
            await self.as_gm("d20 save", kind="Dying", who="Mira", secrecy="secret")
        await self.answered(self.ann, await self.do(self.ann, "d20 save", kind="Dying"))
        await self.start(Trial("d20", {"what": "Dying"}), "Mira", self.shared.choice(["open", "blind"]), "save")
        self.cards.pop()  # It has no target or damage to amend.

    @move(3)
    async def horror(self):
        secrecy = self.in_turn(LEVELS)
        facts = self.shared if secrecy in ("open", "hidden-dc") else self.hidden
        options = {"scene": facts.choice(["Pit", "Ghoul"]), "difficulty": facts.randint(10, 18)}
        options |= {"scene": "Crypt", "difficulty": self.hidden.randint(200, 300)} if secrecy == "hidden-dc" else {}
        options |= {"threatening": facts.random() < 0.5, "who": "Tor" if secrecy == "private" else "party"}
        is_call = self.chance() and secrecy != "secret"
        assert not (await self.as_gm("skill horror", secrecy=secrecy, call=is_call, **options)).refused
        if secrecy != "secret":
            await self.answer(self.keep(secrecy, Trial("skill", sure=DOOMED if secrecy == "hidden-dc" else None), True))

    @move()
    async def fear(self):
        await self.do(self.gm, "skill fear", action="escalate", scene=self.shared.choice(["Pit", "Ghoul", "Crypt"]))
        if self.chance():
            await self.do(self.gm, "skill fear", action="remove")

    @move(2)
    async def cast_and_call(self):
        secrecy, who = self.in_turn(LEVELS), "Imp 1"
        who = who if secrecy == "open" or self.chance() else "Tor"
        facts = self.shared if secrecy in ("open", "hidden-dc") else self.hidden
        options = {"spell": facts.choice(LABELS), "damage": facts.choice(DAMAGE), "inflicts": condition(facts)}
        options |= {"spell_level": (1, 6)[self.number], "boost": "save", "bonus": "150"}
        await self.ok(self.gm, "skill cast", who=who, secrecy=secrecy, **options)
        copy = await self.ok(self.gm, "gm ruling", save=self.newest(), action="inspect")
        form = await self.press(self.gm, copy, "Call for the save")
        assert not (await self.submit(form, kind="swim + climb")).refused
        await self.answer(self.keep("hidden-dc" if facts is self.shared else "blind", Trial("skill", sure=SAFE), True))

    @move(2)
    async def items(self):
        secrecy = self.shared.choice(["open", "blind", "private"])
        facts, who = self.shared if secrecy == "open" else self.hidden, "Tor, Imp" if secrecy == "private" else "party"
        card = await self.start(trial(facts, rulesets=["percentile"]), who, secrecy, "save")
        attack, copy = facts.choice(["acid", "lightning"]), await self.copy_of(card)
        if "Items of those who failed" in copy.buttons:
            await self.submit(await self.press(self.gm, copy, "Items of those who failed"), attack=[attack])
        await self.do(self.gm, "percentile item", attack=self.hidden.choice(["acid", "fall"]), who=who, secrecy="blind")
        await self.do(self.ann, "percentile item", attack="cold")

    @move(2)
    async def again(self):
        card = await self.any_card(lambda card: card.is_group and not card.void)
        if "Roll the rest" in (posted := self.posted(card)).buttons:
            await self.press_and_fill_in(self.gm, posted, "Roll the rest", card)
        for label in ("Again for those who failed", "Again"):
            if label in (copy := await self.copy_of(card)).buttons:
                await self.press_and_fill_in(self.gm, copy, label, card)
        self.cards.remove(card)
        if self.newest() in self.game.card:
            self.keep(card.secrecy, card.trial, True, card.anns)

    @move(3)
    async def those_who_failed(self):
        starts = [self.open_save, self.hidden_dc_save, self.private_save_for_bob, self.blind_save, self.mixed_save]
        await self.shared.choice(starts)()
        command, options = self.shared.choice(
            [
                ("effect add", {"name": "Marked", "bonus": "-1", "duration": "1d4 rounds"}),
                ("effect remove", {"name": "Bless"}),
                ("hp damage", {"amount": "1d6 fire"}),
                ("hp heal", {"amount": "1d6"}),
                ("d20 call", {"kind": "DEX", "dc": 250, "damage": "1d6 fire", "secrecy": "open"}),
            ]
        )
        await self.as_gm(command, who="failed", **options)

    @move(2)
    async def preset(self):
        name, secrecy = f"Trap {len(self.cards)}.{self.number}", self.shared.choice(["hidden-dc", "blind"])
        tried = trial(self.hidden) if secrecy == "blind" else self.sure_trial(self.hidden)
        card = await self.start(tried, "party", secrecy)
        kept = await self.ok(self.gm, "preset add", name=name, save=card.code)
        if "Yes, keep it" in kept.buttons:
            await self.press(self.gm, kept, "Yes, keep it")
        command, options = self.shared.choice([("preset use", {"name": name}), ("call", {"what": f"{name} (preset)"})])
        await self.as_gm(command, **options)
        await self.answer(self.keep(secrecy, tried, True))
        await self.do(self.ann, "preset use", name=f"Trap {len(self.cards) - 2}.1")

    @move()
    async def missing_stat(self):
        secrecy = self.shared.choice(["blind", "secret"])
        asked = await self.as_gm("d20 save", who="Mira", kind=("DEX", "WIS")[self.number], dc=12, secrecy=secrecy)
        if "Fill in and roll" in asked.buttons:
            form = await self.press(self.gm, asked, "Fill in and roll")
            await self.answered(self.gm, await self.submit(form, **dict.fromkeys(form.inputs, "12")))

    @move()
    async def secret_by_default(self):
        await self.ok(self.gm, "table settings", secrecy="secret")
        for verb in ("save", "call"):
            command, options = (tried := trial(self.hidden)).command(verb, self.ruleset)
            await self.as_gm(command, who="party", **options)
        await self.answer(self.keep("blind", tried, True))
        await self.ok(self.ann, "pool save", difficulty=12, damage="1d6", inflicts="Omen, -1")
        await self.ok(self.gm, "table settings", secrecy="open")

    @move()
    async def rats_fall(self):
        await self.do(self.gm, "hp damage", who="Rat", amount=f"{self.hidden.randint(1, 9)}", hidden=True)
        await self.do(self.gm, "d20 save", kind="DEX", dc=30, who="Rat 1-2", damage="2d6 fire", secrecy="secret")
        await self.as_gm("d20 save", kind="DEX", dc=12, who="Rat", damage="1d4+4 fire", inflicts="Burning, 1d4 fire")
        await self.next_round()
        await self.ok(self.gm, "npc revive", who="Rat 3")
        await self.ok(self.gm, "npc down", who="Rat 3")
        await self.do(self.gm, "npc revive", who="Rat 1")
        await self.as_gm("d20 save", kind="DEX", dc=12, who="Rat")

    # Looking after calls.

    @move(3)
    async def manage(self):
        secrecy = self.shared.choice(["open", "hidden-dc", "blind"])
        tried = trial(self.hidden) if secrecy == "blind" else self.sure_trial(self.hidden)
        tried = trial(self.shared) if secrecy == "open" else tried
        command, options = tried.command("call", self.ruleset)
        await self.ok(self.gm, command, who="Mira", secrecy=secrecy, deadline="2h", **options)
        card = self.keep(secrecy, tried, True)
        last = self.in_turn(["roll for", "answer", "leave"])
        actions = [("add", "Tor"), ("nudge", ""), ("excuse", "Tor"), *[("roll for", "")] * (last == "roll for")]
        for action, who in actions:
            form = await self.press(self.gm, await self.copy_of(card), "Manage…")
            await self.submit(form, action=[action], who=who)
        await self.do(self.ann, "pending")
        if last == "answer":
            command, options = tried.command("save", self.ruleset)
            asked = await self.ok(self.gm, command, who="Mira", **options)
            await self.press(self.gm, asked, asked.buttons[0])

    @move(2)
    async def deadlines_pass(self):
        await self.witness.let_pass(2 * 60 * 60)

    @move(2)
    async def gms_channel(self):
        """It is set up or, the second time, opened to Ann."""
        game, sees = self.game, discord.PermissionOverwrite(view_channel=True)
        if not self.backroom:
            closed = {game.guild.default_role: discord.PermissionOverwrite(view_channel=False)}
            overwrites = closed | {self.gm.member: sees, game.bot.user: sees}
            self.backroom = game.guild.create_text_channel("backroom", overwrites=overwrites)
            await game.env.settle()
            await self.ok(self.gm, "table settings", gm_channel=self.backroom)
            return await self.blind_save()
        ann = await game.bot.get_guild(game.guild.id).fetch_member(self.ann.id)
        await game.bot.get_channel(self.backroom.id).set_permissions(ann, overwrite=sees)
        await game.env.settle()
        self.witness.watch(self.backroom)
        self.backroom = None
        return await self.blind_save()

    # Rulings and reveals.

    @move(6)
    async def ruling(self):
        card = await self.any_card()
        action = "restore" if card.void else self.in_turn(["forfeit", "void", "reroll", "succeed", "amend"])
        is_seen = card.anns or card.secrecy in ("open", "hidden-dc")
        if not is_seen and action not in ("void", "restore") and (action, card.secrecy) != ("reroll", "mixed"):
            return await self.rule_unseen(card.code, ["forfeit", "next-worst", "succeed", "amend", "inspect"])
        options = self.shared.choice([{"damage": self.shared.choice(DAMAGE)}, {}]) if action == "amend" else {}
        if action == "amend" and not options and card.trial.ruleset != "percentile":
            targets = self.hidden if card.secrecy == "hidden-dc" else self.shared
            options = {"target": targets.randint(*TARGETS[card.trial.sure])}
        with self.dice_for(card.anns):
            await self.do(self.gm, "gm ruling", save=card.code, action=action, **options)
        card.void = action == "void"
        if card.void and self.in_turn([True, False]):
            with self.dice_for(card.anns):
                await self.do(self.gm, "gm ruling", save=card.code, action="restore")
            card.void = False

    async def rule_unseen(self, code, actions):
        hidden = self.hidden
        action = hidden.choice(actions)
        amendment = hidden.choice(
            [{"target": hidden.randint(5, 20)}, {"bonus": "3"}, {"damage": hidden.choice(DAMAGE)}]
        )
        await self.do(self.gm, "gm ruling", save=code, action=action, **amendment if action == "amend" else {})

    @move(2)
    async def reveal(self):
        secrecy = self.shared.choice(["hidden-dc", "private", "blind", "secret"])
        command, options = trial(self.shared, rulesets=list(RULESETS), steady=True).command("save", self.ruleset)
        with self.dice_for(True):
            await self.as_gm(command, who="Pip", secrecy=secrecy, **options)
        await self.ok(self.gm, "gm reveal", save=self.newest(), **{"user": self.ann} if self.chance() else {})

    @move()
    async def reveal_one_of_a_group(self):
        """The Imps' rolls, which differ, stay hidden."""
        with self.dice_for(True):
            await self.as_gm("d20 save", kind="DEX", dc=12, damage="2d6 fire", who="Pip, Imp", secrecy="blind")
        await self.ok(self.gm, "gm reveal", save=f"{self.newest()}-1", **{"user": self.ann} if self.chance() else {})

    @move()
    async def reveal_an_effect(self):
        await self.ok(self.gm, "effect add", who="Pip", name="Hex", bonus="-40", duration="2 rounds", hidden=True)
        await self.as_gm("pool save", who="Pip", rating="Grit", difficulty=3)
        copy = await self.ok(self.gm, "gm ruling", save=self.newest(), action="inspect")
        if self.chance() and "Reveal and amend" in copy.buttons:
            await self.press(self.gm, copy, "Reveal and amend")
        else:
            await self.do(self.gm, "gm reveal", effect="Hex", who="Pip")

    # Effects, hit points and time.

    def effect(self, facts, *, for_npcs=False):
        kinds = [{"bonus": "-3"}, {"bonus": "1d4"}, {"ongoing": "1d6 fire"}, {"defence": "evasion"}]
        kinds += [{"defence": facts.choice(["resistant", "vulnerable"]), "against": facts.choice(["fire", "poison"])}]
        kinds += [] if for_npcs else [{"immune": True, "against": "Sleep, mind"}, {"bonus": "dis"}]
        lasts = facts.choice([{}, {"duration": "1d4 rounds"}, {"duration": "encounter"}])
        return {"name": facts.choice([*CONDITIONS, "Bless"]), **facts.choice(kinds), **lasts}

    @move(4)
    async def hidden_preparations(self):
        hidden, gm = self.hidden, self.gm
        for who in hidden.sample(["Mira", "party", "Imp", "Imp 2"], 2):
            await self.do(gm, "effect add", who=who, hidden=True, **self.effect(hidden, for_npcs="Imp" in who))
        kind, who = hidden.choice(["damage", "heal", "set"]), hidden.choice(["Mira", "party"])
        await self.do(gm, f"hp {kind}", who=who, amount=hidden.choice(["2d6", "140"]), hidden=True)
        await self.do(gm, "hp damage", who="Imp", amount=hidden.choice(DAMAGE))
        if self.number:
            await self.do(gm, "npc add", name="Shade", stats="hp 9")

    @move(3)
    async def open_effects(self):
        person = self.shared.choice([self.gm, self.ann, self.bob])
        who = "Mira" if person is self.bob else self.shared.choice(["Mira", "party"])  # He knows of Tor's.
        await self.do(person, "effect add", who=who, hidden=False, **self.effect(self.shared))
        if self.chance():
            person, name = self.shared.choice([self.gm, self.ann]), self.shared.choice([*CONDITIONS, "Bless"])
            await self.answered(person, await self.do(person, "effect remove", who="Mira", name=name))

    @move(3)
    async def hit_points(self):
        kind = self.in_turn(["damage", "heal", "set"])
        amount = {"damage": "1d6 fire", "heal": "4d6", "set": "120"}[kind]
        for person in self.shared.sample([self.gm, self.ann], 2):
            await self.do(person, f"hp {kind}", who="Mira", amount=amount)

    @move(5)
    async def next_round(self):
        cards = [seen for seen in self.game.public() if "Next round" in seen.buttons]
        await (self.press(self.gm, cards[-1], "Next round") if cards else self.do(self.gm, "time round"))
        if "Roll" in self.game.card.buttons and "to end" in self.game.card:
            await self.press(self.ann, self.game.card, "Roll")

    @move(2)
    async def time_passes(self):
        command, options = self.in_turn(
            [("time round", {"count": 3}), ("time end-encounter", {}), ("time pass", {"duration": "30 seconds"})]
        )
        await self.as_gm(command, **options)
        if command != "time end-encounter":
            await self.do(self.gm, "time round")

    @move(2)
    async def change_ruleset(self):
        self.ruleset = self.shared.choice(list(RULESETS))
        await self.ok(self.gm, "table settings", ruleset=self.ruleset)
        if self.cards and self.ruleset in OPEN_DICE:
            await self.start(self.sure_trial(self.hidden, rulesets=[self.ruleset]), "party", "hidden-dc")
            await self.start(trial(self.hidden, rulesets=[self.ruleset]), "party", "blind")

    # What the players do.

    @move(4)
    async def players_save(self):
        secrecy = self.in_turn(LEVELS[:4])
        command, options = trial(self.shared, steady=secrecy == "private").command("save", self.ruleset)
        options |= {"hero_point": True} if command == "skill save" else {}
        with self.dice_for(secrecy != "blind"):
            await self.do(self.ann, command, secrecy=secrecy, **options)

    @move()
    async def bobs_open_save(self):
        """What only he knows mustn't show on it."""
        await self.as_gm(
            "pool save", who="Tor", difficulty=self.number * 90, bonus="30", inflicts="Hexed", secrecy="private"
        )
        await self.ok(self.bob, "pool save", difficulty=90, inflicts="Hexed, 1 round")

    @move(2)
    async def players_spell(self):
        secrecy = self.shared.choice(["open", "blind"])
        tried = self.sure_trial(self.shared, rulesets=[self.ruleset] if self.ruleset in OPEN_DICE else OPEN_DICE)
        command, options = tried.command("call", self.ruleset)
        spell = await self.ok(self.ann, command, who="the Shade, Imp 7", **options)
        form = await self.press(self.gm, spell, "Resolve")
        await self.submit(form, targets=["Imp (all 3)"], who="Tor", secrecy=[secrecy])
        await self.answer(self.keep(secrecy, tried, True))

    @move()
    async def players_casting(self):
        cast = await self.ok(self.ann, "skill cast", spell_level=1, damage="2d6 fire", who="the Shade", bonus="150")
        form = await self.press(self.gm, cast, "Resolve")
        assert not (await self.submit(form, targets=["Imp (all 3)"], kind="swim + climb")).refused

    @move(2)
    async def probe(self):
        ann, shared = self.ann, self.shared
        await self.do(ann, "skill horror", scene=shared.choice(["Pit", "Ghoul", "Crypt"]), hero_point=self.chance())
        await self.do(ann, "skill horror", scene="Ghoul", difficulty=9, secrecy="blind", rolled="3 4")
        await self.do(ann, "skill fear", action="recover", secrecy=shared.choice(["open", "blind"]))
        await self.do(ann, "effect add", name="Bane", bonus="-1", who=shared.choice(["Shade", "Imp", "failed"]))
        await self.do(ann, "hp heal", amount="1", who=shared.choice(["Shade", "Imp 2"]))
        await self.do(ann, "character create", name="Shade")
        await self.do(ann, "character use", name="Mira")

    @move(3)
    async def snoop(self):
        await self.witness.snoop(self.ann, lambda places: self.shared.sample(places, len(places) // 3))
        command, options = trial(self.shared, harmless=True).command("odds", self.ruleset)
        await self.do(self.ann, command, **options)
        await self.do(self.ann, "sheet")

    @move(3)
    async def press_old_buttons(self):
        """Any button on any message that they can see, however old."""
        person = self.shared.choice(self.onlookers)
        messages = [seen for seen in self.game.public() if seen.buttons and "Mixed" not in seen.buttons]
        for seen in self.shared.sample(messages, min(3, len(messages))):
            card = next((card for card in self.cards if card.code in seen), None)
            await self.press_and_fill_in(person, seen, self.shared.choice(seen.buttons), card)
