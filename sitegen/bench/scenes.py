"""Topics to write about. None needs a character or word that an item may ban."""

from random import Random

from sitegen.bench.item import Lang

# The English word is the key; the value is its Chinese.
PLACES = {
    "harbour": "港口",
    "market": "集市",
    "forest": "森林",
    "beach": "海滩",
    "village": "村庄",
    "railway station": "车站",
    "garden": "花园",
    "lake": "湖泊",
    "farm": "农场",
    "playground": "操场",
    "temple": "寺庙",
    "stone bridge": "石桥",
    "valley": "山谷",
    "lighthouse": "灯塔",
    "park": "公园",
    "narrow lane": "小巷",
    "campsite": "营地",
    "town square": "广场",
    "castle": "城堡",
    "river": "河流",
}
WEATHERS = {"rainy": "细雨绵绵", "foggy": "雾气弥漫", "windy": "风声阵阵", "clear": "天气晴朗"}
SEASONS = {"spring": "初春", "summer": "盛夏", "autumn": "深秋", "winter": "寒冬"}
TIMES = {"morning": "清晨", "afternoon": "午后", "evening": "黄昏", "night": "夜晚"}


def draw_scene(rng: Random) -> dict[str, str]:
    pools = {"place": PLACES, "weather": WEATHERS, "season": SEASONS, "time": TIMES}
    return {part: rng.choice(list(pool)) for part, pool in pools.items()}


def describe(scene: dict[str, str], lang: Lang) -> str:
    """The request to describe the scene, without a closing full stop."""
    if lang == "zh":
        when = SEASONS[scene["season"]] + TIMES[scene["time"]]
        return f"{when}，{WEATHERS[scene['weather']]}。请描写此时的{PLACES[scene['place']]}"
    return f"Describe a {scene['place']} on a {scene['weather']} {scene['season']} {scene['time']}"
