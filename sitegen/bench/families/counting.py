"""How often the commonest character or word occurs in a passage, or what stands before its Nth use."""

from random import Random

from sitegen.bench.item import Family, Item, Judgement, Lang, Task
from sitegen.bench.language import HAN, either, ordinal, units
from sitegen.bench.short_answer import NUMBER_ONLY, check_number, check_short

_TARGET = {"zh": "的", "en": "the"}
_LEVELS_THAT_ASK_WHAT_PRECEDES = (6, 8, 10, 12, 14)
_FIRST_LEVEL_WITH_LOOKALIKES = 11


def _pool(text: str) -> tuple[str, ...]:
    return tuple(entry.strip() for entry in text.split("|"))


# Any time, subject and deed make a sentence together.
_TIMES = {
    "zh": _pool("昨天|今天早上|上周末|午饭后|傍晚|那天下午|放假的时候|下雨的那天|天黑之前|前天"),
    "en": _pool(
        """yesterday|this morning|last week|after lunch|before dark|on Monday|in the evening
        |at the weekend|during the storm|at noon"""
    ),
}
_SUBJECTS = {
    "zh": _pool(
        """隔壁的老王|我的姐姐|新来的同事|爷爷|楼下的邻居|戴眼镜的男孩|小林|村里的木匠|她的舅舅|班长
        |年轻的店主|奶奶|退休的老师|我朋友的父亲|穿红衣的姑娘|房东|路过的邮递员|表哥|面包店的师傅
        |张医生"""
    ),
    "en": _pool(
        """the baker|my sister|a new neighbour|the old sailor|our teacher|the boy from the farm
        |a young doctor|the gardener|her uncle|the owner of the shop|a tired driver|the librarian
        |his cousin|the carpenter|a quiet student|the girl in the red coat|our landlord|the nurse
        |my grandfather|a friend of the family"""
    ),
}
_DEEDS = {
    "zh": _pool(
        """修好了院子里的木门|买了一袋新鲜的橘子|擦干净了厨房的窗户|给远方的朋友写了一封长长的信|浇了花
        |找到了丢失的钥匙|把旧报纸搬进了屋后的仓库|煮了一锅热腾腾的汤|借走了书架上最厚的那本书
        |喂了门口的小猫|画了一幅画|把洗好的衣服挂在窄小的阳台上|扫净了台阶上的落叶|换掉了走廊的灯泡
        |泡了一壶茶|摘了几个熟透的番茄|给生锈的自行车换了新的链条|寄出了一个沉甸甸的包裹
        |整理了抽屉里的照片|去了一趟河边的集市"""
    ),
    "en": _pool(
        """mended the garden gate|bought a bag of oranges|cleaned the window above the sink
        |wrote a long letter|watered the roses|found the missing key under the mat
        |carried the boxes into the shed|made some soup|borrowed the thickest book on the shelf
        |fed the cat|painted a picture of the harbour|swept the steps|hung the washing on the line
        |changed the bulb in the hall|brewed a pot of tea|picked the ripe tomatoes
        |oiled the chain of the bicycle|posted a heavy parcel|sorted the old photographs
        |walked to the market"""
    ),
}
_DEEDS_WITH_LOOKALIKES = {
    "zh": _pool(
        """轻轻地关上了卧室的门|把客厅的地板擦得发亮|高兴地收下了客人的礼物|在湿滑的山路上走得很慢
        |仔细地读完了当天的报纸|把自己的房间收拾得整整齐齐|飞快地跑过了门前的草地
        |被孩子的话逗得哈哈大笑|耐心地把散落一地的豆子捡得干干净净|悄悄地记下了对方的地址
        |累得靠在软软的沙发上|认真地把信上的字写得端端正正"""
    ),
    "en": _pool(
        """locked the door and then tried the other one|thanked the twins for their help
        |waited there for the bus|gathered the leaves and then burned them
        |put these chairs beside the others|hummed the theme of the play
        |met the guests and took them to the theatre
        |asked the children whether they liked the weather|left another feather there on the desk
        |bathed the puppies and then dried them|read the thermometer and then the clock
        |told the painters that their ladder was there"""
    ),
}


def _draw_sentences(rng: Random, count: int, lang: Lang, *, lookalikes: bool) -> list[str]:
    tricky = count // 2 if lookalikes else 0
    deeds = rng.sample(_DEEDS[lang], count - tricky) + rng.sample(_DEEDS_WITH_LOOKALIKES[lang], tricky)
    rng.shuffle(deeds)
    times = rng.sample(_TIMES[lang], len(_TIMES[lang]))
    sentences = []
    for number, (subject, deed) in enumerate(zip(rng.sample(_SUBJECTS[lang], count), deeds, strict=True)):
        # A time on every sentence would read like a log.
        time = times.pop() if number % 3 == 0 else ""
        if lang == "zh":
            sentences.append(f"{time}{'，' if time else ''}{subject}{deed}。")
        else:
            sentence = f"{time} {subject} {deed}.".strip()
            sentences.append(sentence[0].upper() + sentence[1:])
    return sentences


def generate(rng: Random, level: int, lang: Lang) -> Task:
    preceding: list[str | None] = []
    while not any(preceding[len(preceding) // 2 :]):
        sentences = _draw_sentences(rng, level, lang, lookalikes=level >= _FIRST_LEVEL_WITH_LOOKALIKES)
        preceding = [before for sentence in sentences for before in _before_each_use(sentence, lang)]
    passage = either(lang, zh="", en=" ").join(sentences)

    nth = None
    if level in _LEVELS_THAT_ASK_WHAT_PRECEDES:
        # From the later half, so that the passage's length matters, and never across a full stop.
        nth = rng.choice([n for n, before in enumerate(preceding, 1) if before and n > len(preceding) // 2])
        expected = str(preceding[nth - 1])
        zh = f"在下面这段话里，第{nth}个“的”字前面紧挨着的是哪个字？只回答这一个字。"
        en = (
            f"In the text below, which word comes just before the {ordinal(nth)} occurrence of "
            "the word “the”? Count whole words only, with or without a capital. "
            "Answer with that word only."
        )
    else:
        expected = str(len(preceding))
        zh = f"在下面这段话里，“的”字一共出现了几次？{NUMBER_ONLY['zh']}"
        en = (
            "How many times does the word “the” occur in the text below? "
            f"Count whole words only, with or without a capital. {NUMBER_ONLY['en']}"
        )
    return Task(f"{either(lang, zh=zh, en=en)}\n\n{passage}", expected, {"preceding": preceding, "nth": nth})


def check(item: Item, text: str) -> Judgement:
    if item.spec["nth"] is None:
        return check_number(item, text)
    return check_short(item, text, either(item.lang, zh=HAN, en="[a-z]+"), str.lower)


def _before_each_use(sentence: str, lang: Lang) -> list[str | None]:
    words = units(sentence.lower(), lang)
    return [before for before, word in zip([None, *words], words, strict=False) if word == _TARGET[lang]]


FAMILY = Family(
    "counting",
    {"en": "Counting", "zh": "计数"},
    {
        "en": "Count one common word or character in a passage, or say what comes just before its Nth use. "
        "The passage grows with the level, and the top levels mix in look-alikes.",
        "zh": "数出一段话里某个常见的字或词出现了几次，或说出它第几次出现时前面是什么。"
        "等级越高文字越长，最高的几级还混入易混的字词。",
    },
    generate,
    check,
)
