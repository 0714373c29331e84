"""Model-written words of two kinds, against which an encoder judges a scenario's words.

They are in several languages, so that what tells the kinds apart is not one language's spelling.
"""

NOUNS = """
table chair window bottle knife spoon towel blanket basket ladder hammer bicycle boat engine wheel
bread cheese apple coffee sugar paint paper letter envelope wallet coin shoes jacket camera computer
garden kitchen library hospital airport hotel shop office street bridge shelf box key lamp list
teacher nurse farmer neighbour customer manager mechanic child guest guide dog price form name
Fenster Flasche Messer Koffer Lehrerin Bahnhof Küche Rechnung Schlüssel Brot
стол окно нож чемодан учителя кухню магазине письмо ключи хлеб
mesa botella cuchillo maleta profesor cocina tienda llave pain fenêtre serveur valise
pencere şişeyi öğretmen mutfağa okno butelkę sklepu nauczyciel
桌子 窗户 刀 书 老师 厨房 商店 钥匙 面包 行李 鞋 茶 机场 护士
机 冷蔵庫 ナイフ 図書館 看護師 ホテル 책상 창문을 선생님
चाबी रसोई शिक्षक المفتاح المطبخ المعلم กุญแจ ครู
""".split()  # noqa: SIM905

OTHERS = """
go take put bring give make open close choose find ask tell carry remove begin finish arrive enjoy
wash cut write read listen decide prepare send return stay want need using looking finished
the and or if when until after before with from into onto you your they it this which what some all
not then again now very out up there is are be can must
good new small empty hot ready right next other own first two slowly carefully way time minute kind
nehmen öffnen suchen gib geht fertig wenn und mit nach dich sich man richtige langsam
взять откройте идти выбираю пока если на из свой нужно все новый быстро
tomar abrir poner busca cuando con que para prendre allez avec vous bien
al açın koy sonra için ve yeni weź otworzyć się do aż swoje
拿 打开 放 看 写 准备 开始 需要 的 了 把 从 我们 这个 可以 然后 已经 新 里 两
開ける 準備 確認 自分 必要 場合 時間 연다 그리고 넣는다
लें खोलें और में को करें افتح خذ إلى من ثم เปิด และ ไป
""".split()  # noqa: RUF001, SIM905
"""Actions, function words, qualities and measures."""
