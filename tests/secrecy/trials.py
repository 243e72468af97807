"""Random saves in every ruleset."""

from dataclasses import dataclass, field

# Each ruleset's names for /save's `what` and `target`, and some of its kinds.
RULESETS = {
    "codex": ("mechanic", "dc", ("Burn", "Poisoned", "Freeze")),
    "d20": ("kind", "dc", ("DEX", "STR or DEX", "Reflex", "Will", "Breath")),
    "percentile": ("kind", "chance", ("normal", "mental")),
    "pool": ("rating", "difficulty", ("Reflex", "Grit")),
    "skill": ("kind", "difficulty", ("movement", "physical", "mind")),
    "mixed": ("kind", "need", ("poison",)),
}
OPEN_DICE = [name for name in RULESETS if name != "mixed"]
LABELS = ("Sleep", "Poison needle", "Fireball")
DAMAGE = ("2d6 fire", "1d6 fire + 1d4 cold", "5", "1d8 poison")
CONDITIONS = ("Poisoned", "Omen", "Burning")

# A save is doomed, or safe, if every target in its range gives one outcome, whatever the dice and the effects.
DOOMED, SAFE = "doomed", "safe"
TARGETS = {None: (6, 18), DOOMED: (200, 300), SAFE: (2, 18)}


@dataclass
class Trial:
    ruleset: str
    options: dict = field(default_factory=dict)
    sure: str | None = None
    any_ruleset: bool = False

    def command(self, verb, table_ruleset):
        """The short command if that can say it all, and otherwise the ruleset's own."""
        what, target, _ = RULESETS[self.ruleset]
        if self.ruleset == table_ruleset and not self.options.keys() & {"edge", "attack", "chart", "source"}:
            return verb, self.options
        names = {"what": what, "target": target}
        return f"{self.ruleset} {verb}", {names.get(name, name): value for name, value in self.options.items()}


def trial(facts, *, rulesets=OPEN_DICE, sure=None, targets=None, harmless=False, steady=False):
    """`facts` chooses everything, but for the target if there is a `targets` to choose that.

    A `harmless` save leaves no condition that changes a later one. What a `steady` one leaves throws no dice.
    """
    ruleset, targets = facts.choice(rulesets), targets or facts
    sure = DOOMED if sure and ruleset == "percentile" else sure  # Its successes are graded by the die.
    options = {"what": facts.choice(RULESETS[ruleset][2]), "target": targets.randint(*TARGETS[sure])}
    bonus = {None: facts.choice(["", "", "2", "1d4"]), DOOMED: "", SAFE: "150"}[sure]
    if ruleset == "percentile":
        options["target"], bonus = targets.randint(20, 80), "-300" if sure else bonus
    elif ruleset == "mixed":
        options |= {"chart": "sealed"} if facts.random() < 0.3 else {}
        del options["what"]
    elif ruleset == "d20":
        if options["what"] == "Breath":
            del options["target"]
            bonus = "-150" if sure == DOOMED else bonus
        bonus = f"{bonus} {facts.choice(['', 'adv', 'dis'])}".strip()
    elif ruleset == "pool" and facts.random() < 0.4:
        options["attack"] = f"1d6+{options.pop('target')}"
    elif ruleset == "skill" and facts.random() < 0.5:
        options |= {"edge": True, "what": "physical"}
        if sure == SAFE:  # Nothing is added to the leap, so what it gives the save proper depends on the target.
            options["what"], bonus = "swim + climb", ""
    options |= {"bonus": bonus} if bonus else {}
    options |= {"against": facts.choice(LABELS)} if facts.random() < 0.6 else {}
    options |= {"damage": facts.choice(DAMAGE)} if facts.random() < 0.7 else {}
    if not harmless and facts.random() < 0.6:
        options["inflicts"] = condition(facts, steady=steady)
    return Trial(ruleset, options, sure, len(rulesets) > 1)


def condition(facts, *, steady=False):
    parts = ("2 rounds", "-2", "2 poison") if steady else ("1d4 rounds", "-1d4", "1d6 poison", "save ends", "save ends")
    names = " and ".join(facts.sample(CONDITIONS, facts.choice([1, 1, 2])))
    return ", ".join([names, *dict.fromkeys(facts.sample(parts, facts.randint(1, 3)))])
