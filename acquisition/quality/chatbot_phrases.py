"""How a chatbot opens and ends its reply in the languages whose pages are shipped."""

import re

OPENING = re.compile(
    r"""^(?:gerne?|natürlich|klar|selbstverständlich)\s*!
    | \bhier\ (?:ist|sind)\ .{0,60}(?:schritte|geschichte|anleitung|ablauf)\b
    | ^¡(?:claro|por\ supuesto|con\ gusto)
    | \baquí\ (?:tienes?|están?)\ .{0,60}\b(?:pasos|historia|guía)\b
    | ^(?:bien\ sûr|avec\ plaisir|certainement)\s*!
    | \bvoici\ .{0,60}\b(?:étapes|histoire|guide)\b
    | ^(?:当然|好的|没问题)(?:可以)?[!\uff01] | (?:以下|下面)是.{0,40}(?:步骤|故事|流程)
    | ^(?:はい、)?(?:もちろんです|承知(?:いた)?しました|かしこまりました)
    | 以下[はにが].{0,40}(?:手順|ステップ|物語|流れ)
    | (?:手順|ステップ|流れ)は(?:以下|次)の(?:通り|とおり)
    """,
    re.VERBOSE | re.IGNORECASE,
)
ENDING = re.compile(
    r"""\bich\ hoffe,\ (?:das|dies)\ hilft | \blass(?:en\ sie)?\ (?:es\ )?mich\ (?:gerne?\ )?wissen
    | \b(?:möchtest\ du|möchten\ sie),\ dass\ ich\b
    | \bespero\ que\ (?:esto\ )?(?:te|le)\ (?:ayude|sirva) | ¿quieres\ que\ (?:lo|la|te)\b
    | \bj'espère\ que\ (?:cela|ça)\ (?:vous\ |t')?aide | \bn'hésite[sz]?\ pas\ à\ me\b
    | 希望.{0,12}对[你您]有(?:所)?帮助 | 如果[你您]?需要.{0,20}(?:请告诉我|我可以)
    | (?:参考になれば|お役に立てれば)(?:幸い|うれしい|嬉しい)
    | 必要(?:であれば|なら).{0,30}お知らせください
    """,
    re.VERBOSE | re.IGNORECASE,
)
ABOUT_ITSELF = re.compile(
    r"\b(?:als KI|Sprachmodell|como (?:una )?IA|modelo de lenguaje|en tant qu'IA"
    r"|modèle de langage)\b|作为(?:一个)? ?AI|语言模型|AIとして|言語モデル"
)
