"""Plays any legal move, each as likely as the others. It is the baseline that every player should beat."""


def choose(position):
    return position.random.choice(position.moves())
