"""The closed word classes that show where a step's nouns stand."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("the a an your my his her its our their some any each every another")
PREPOSITIONS = _words(
    """about above across after against along among around as at before behind below beneath beside
    between by down during for from in inside into like near of off on onto out outside over past
    per through throughout to toward towards under underneath up upon via with within without"""
)
CONJUNCTIONS = _words("and or & / ,")
VERB_OPENERS = _words(
    """i you he she we they who then first next now finally also just please not don't can could
    may might must shall should will would"""
)
"""A verb follows these."""
CLAUSE_OPENERS = _words(
    "let lets letting have make watch sure until till when once if while after before as so that"
) | {"", ".", ",", "and", "then"}
"""A subject and its verb may follow these."""
OTHER_FUNCTION_WORDS = _words(
    """it them him me us this that these those there here what which where when whether why how
    whatever whichever whom yourself myself himself herself itself themselves ourselves oneself
    someone somebody something anyone anything everyone everything nothing somewhere else other
    others one ones two three four five six ten few several many much more most less all both half
    no enough same such own am is are was were be been being has have had do does did get gets got
    if unless until till while once since because so but than though again away apart aside ahead
    together back forth forward home too very well yet even ever almost already always never
    often soon later last right left far long early fast etc ok okay thanks goodbye hello bye either
    neither upright upside say says tells asks comes goes going arrives
    gives given"""
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | CONJUNCTIONS | VERB_OPENERS | OTHER_FUNCTION_WORDS
NO_PARTICIPANTS = _words(
    """second minute min hour day week time moment bit lot little couple amount number kind type
    sort way thing stuff piece part rest side top bottom front middle end edge size degree turn
    process need look try good best new old hot cold warm cool dry wet clean dirty full empty
    ready sure necessary possible available free open shut tight smooth high low correct proper
    wrong appropriate small medium large big deep wide flat soft hard dark black white silent safe
    still asleep online upstairs downstairs longer done"""
)
"""Measures, placeholders and states, which stand where nouns do."""

FOREIGN_ARTICLES = _words(
    """der die das den dem ein eine einen einem einer im zum zur ins beim vom
    le la les l' un une du des au aux  el los las una unos unas al del
    il lo gli uno nel nella sul sulla alla della  o os um uma do da na  de het een"""
)
"""German, French, Spanish, Italian, Portuguese and Dutch."""
