"""The English verbs that people commonly start a step with, and their -ing forms."""

import re

from loomcore.language.words import word_set

VERBS = word_set(
    """accept add adjust admire agree aim allow answer apologize apply approach arrange arrive ask
    assemble assess attach attend bag bake bathe be beat begin bend blend blow board boil book
    borrow bowl break brew bring browse brush build burn bury buy call cancel carry catch change
    charge chat check chew chill choose chop claim clean clear click climb close collect comb
    combine come compare complain complete confirm connect consider consult contact continue cook
    cool copy count cover crack create cross cry cut dance decide decorate deliver describe design
    determine dial dig dip discard discover discuss dispose divide do drag drain draw dress drink
    drive drop dry dump dust eat empty end enjoy ensure enter examine exchange exit explain feed
    feel fetch figure fill find finish fit fix flag flip flush fly fold follow fry fuel gather get
    give glue go grab grate grease greet grill grind hail hand hang have head heat help hire hit
    hold hook hug identify inflate inform insert inspect install invite iron join jump keep kiss
    knead knock lather lay learn leave let lie lift light line listen load locate lock log look
    loosen lower make marinate mark massage measure meet melt mix mop move notice notify observe
    obtain offer open order organize pack paint park pass patch pay peel pick pile place plan plant
    play plug position pour practice pray preheat prepare present press print proceed provide pull
    pump purchase push put raise reach read receive record refill register relax release remove rent
    repair replace reply report request research reserve reset rest retrieve return review ride
    rinse roll rub run save say scan schedule scoop scramble scrape scratch screw scrub seal search
    season secure see select send separate serve set settle sew shake shampoo share shave shop show
    shower shut sign sing sit sleep slice slide smooth soak sort speak spray spread sprinkle squeeze
    stack stand start stay step stick stir stop store strain stretch study submit sweep swim swing
    swipe switch take talk tap taste tear tell test thank think thread throw tidy tie tighten tip
    toss touch transfer travel trim try tuck turn type undress unload unlock unpack unplug unscrew
    unwrap use vacuum verify view visit wait wake walk warm wash watch water wave wear weigh wet
    whisk win wipe work wrap write"""
)
ONE_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
STRESSED_AT_THE_END = word_set("begin reset submit transfer unplug unwrap")


def ing_form(verb: str) -> str:
    """The form of one of VERBS that names the activity."""
    if ONE_SHORT_SYLLABLE.fullmatch(verb) or verb in STRESSED_AT_THE_END:
        return f"{verb}{verb[-1]}ing"
    if verb.endswith("ie"):
        return f"{verb[:-2]}ying"
    keeps_its_e = verb == "be" or verb.endswith("ee")
    return f"{verb if keeps_its_e else verb.removesuffix('e')}ing"
