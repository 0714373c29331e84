"""Model-written answers about making tea, in German and in Japanese."""


def _sequences(text):
    return [[step.strip() for step in one.split("|")] for one in text.strip().split("\n\n")]


GERMAN = _sequences("""
Wasser in den Wasserkocher füllen | Das Wasser kochen | Eine Tasse aus dem Schrank holen |
Einen Teebeutel in die Tasse hängen | Das heiße Wasser eingießen | Den Tee trinken

Wasser kochen | Tasse holen | Teebeutel in die Tasse legen | Wasser aufgießen |
Ziehen lassen | Beutel herausnehmen | Tee trinken

Den Kessel mit Wasser füllen | Wasser zum Kochen bringen | Teebeutel in den Becher geben |
Mit kochendem Wasser übergießen | Fünf Minuten ziehen lassen | Trinken

Einen Becher nehmen | Das Wasser aufkochen | Den Teebeutel hineinhängen |
Wasser in den Becher gießen | Den Teebeutel entfernen | Zucker dazugeben | Den Tee genießen

Wasserkocher füllen | Wasser erhitzen | Beutel in eine Tasse tun | Heißes Wasser darüber gießen |
Kurz ziehen lassen | Teebeutel wegwerfen | Langsam trinken

Ich koche Wasser | Ich hole mir eine Tasse | Ich lege einen Teebeutel hinein |
Ich gieße das Wasser darauf | Ich lasse den Tee ziehen | Ich trinke ihn

Frisches Wasser in den Kocher geben | Warten, bis das Wasser kocht | Eine Tasse bereitstellen |
Den Tee aufgießen | Den Beutel aus der Tasse nehmen | Etwas Honig einrühren | Tee trinken

Wasser heiß machen | Teebeutel in die Kanne hängen | Kochendes Wasser einfüllen |
Ein paar Minuten ziehen lassen | Zucker hinzufügen | In Ruhe trinken
""")
JAPANESE = _sequences("""
やかんに水を入れる | お湯を沸かす | カップを用意する | ティーバッグをカップに入れる |
お湯を注ぐ | 紅茶を飲む

お湯を沸かす | マグカップを出す | ティーバッグを入れる | 熱湯を注ぐ | 三分待つ |
ティーバッグを取り出す | 飲む

ケトルに水をくむ | 水を沸騰させる | カップにティーバッグを入れる | カップにお湯を注ぐ |
しばらく蒸らす | ゆっくり飲む

棚からカップを取る | 湯を沸かします | ティーバッグをセットします | お湯を注ぎます |
バッグを取り出します | 砂糖を入れます | 紅茶を飲みます

ポットに水を入れる | お湯が沸くのを待つ | ティーバッグを一つ入れる | 沸いたお湯を注ぐ |
数分待つ | ティーバッグを捨てる | 味わって飲む

まずお湯を沸かす | 好きなカップを選ぶ | 中にティーバッグを入れる | 上からお湯を注ぐ |
色が出るまで待つ | 温かいうちに飲む

電気ケトルに水を入れる | スイッチを入れて沸かす | カップを準備する | 熱いお湯を注ぐ |
ティーバッグを引き上げる | はちみつを加える | できた紅茶を飲む

水を火にかけて沸かす | ポットにティーバッグを入れる | ポットに熱湯を注ぐ | 二分ほど蒸らす |
砂糖を加える | お茶を楽しむ
""")
GERMAN_STORY = """\
Gestern Nachmittag war mir kalt, und deshalb wollte ich mir einen Tee machen. Ich ging in die \
Küche und nahm den Wasserkocher von seinem Platz. Dann drehte ich den Hahn auf und ließ so viel \
Wasser hineinlaufen, dass es für zwei Tassen reichte. Während das Wasser heiß wurde, suchte ich \
im Schrank nach meiner großen blauen Tasse. Sie stand ganz hinten, und ich musste mich auf die \
Zehenspitzen stellen. In der Schublade fand ich noch einen letzten Beutel Pfefferminztee. Ich \
hängte ihn in die Tasse und wickelte den Faden um den Henkel, damit er nicht hineinfällt. Als das \
Wasser kochte, goss ich es vorsichtig über den Beutel. Danach stellte ich die Uhr auf fünf \
Minuten und räumte so lange den Tisch ab. Als es klingelte, nahm ich den Beutel heraus und warf \
ihn weg. Zum Schluss rührte ich einen Löffel Honig hinein, setzte mich ans Fenster und trank den \
Tee in kleinen Schlucken."""
JAPANESE_STORY = """\
昨日の午後、体が冷えたので紅茶を入れることにしました。まず台所へ行って、やかんに二杯分の水を入れました。\
それを火にかけて、お湯が沸くまでの間に食器棚から青いカップを出しました。\
引き出しを開けると、ティーバッグが最後の一つだけ残っていました。\
袋から出してカップに入れ、ひもが落ちないように取っ手に巻きました。\
やかんが鳴ったので火を止めて、熱いお湯をゆっくり注ぎました。\
小皿でふたをして、時計を見ながら三分待ちました。\
色が濃くなったところでティーバッグを取り出して、ごみ箱に捨てました。\
最後に砂糖を一杯と牛乳を少し入れて、スプーンでよく混ぜました。\
窓の近くの椅子に座って少しずつ飲むと、体がだんだん温かくなってきました。"""


def table(sequences, scenario="tea", prefix=""):
    rows = (
        f'{scenario},{prefix}{number},{position},"{text}"\n'
        for number, steps in enumerate(sequences, 1)
        for position, text in enumerate(steps, 1)
    )
    return "scenario,sequence,position,text\n" + "".join(rows)
