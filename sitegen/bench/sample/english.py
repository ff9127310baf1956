"""What made-up models write in English."""

from sitegen.bench.sample.phrases import SampleWording

PHRASES = SampleWording(
    places={
        "harbour": "Fishing boats sway. Gulls wheel above [weathered|the] masts. "
        "Wet ropes creak against [iron|the iron] rings.",
        "market": "Market stalls glisten. Traders stack [their|crates of] apples beneath striped awnings. "
        "Coins clink [as|and] paper bags rustle.",
        "forest": "Tall pines stand. Moss softens [every|the] fallen trunk. "
        "[One|A] deer pauses between dark branches.",
        "beach": "Slow waves break. Foam slides over [pale|the pale] sand. "
        "Shells lie tangled [among|in] dark seaweed.",
        "village": "Stone cottages huddle. Smoke curls from [one|a] crooked chimney. "
        "Hens scratch beside [low|the low] garden walls.",
        "railway station": "Empty trains wait. "
        "Travellers pace [long|the] platforms, watching [each|the] clock. "
        "Steel rails curve away [toward|to] distant towns.",
        "garden": "Clipped hedges gleam. Ivy climbs over [one|a] sagging gate. "
        "Sparrows hop along [mossy|the mossy] paths.",
        "lake": "Dark water ripples. Reeds lean over [their own|the] trembling reflections. "
        "[One|A] rowing boat nudges [its|the] wooden jetty.",
        "farm": "Old barns loom. Cattle shift [inside|in] their stalls. "
        "[One|A] muddy tractor rests beside [stacked|bales of] hay.",
        "playground": "Empty swings creak. Chalk drawings fade beside [one|the] steel slide. "
        "Somebody has left [their|a] red ball behind.",
        "temple": "Temple bells echo. Incense curls beneath [carved|the carved] eaves. "
        "[One|A] monk sweeps [worn|the worn] stone steps.",
        "stone bridge": "Stone arches stand. Dark water slips beneath [its|the] mossy span. "
        "Walkers lean on [its|the] worn parapet.",
        "valley": "Steep hillsides rise. [One|A] thin stream winds between scattered farms. "
        "Sheep dot [its|the] lower slopes.",
        "lighthouse": "One lighthouse stands. Waves burst against [black|the black] rocks below. "
        "Salt crusts [its|the] white walls.",
        "park": "Park benches wait. Gravel paths curve around [one|a] quiet pond. "
        "Dogs tug their owners past [old|rows of] oaks.",
        "narrow lane": "Worn cobbles gleam. Crooked houses lean toward [each other|the middle]. "
        "[One|A] cat slips between [shuttered|the shuttered] doorways.",
        "campsite": "Canvas tents huddle. [Someone's|A] kettle hisses over glowing embers. "
        "Muddy boots wait outside [every|the nearest] tent.",
        "town square": "Broad flagstones shine. Pigeons gather around [one|the] old fountain. "
        "Café chairs stand [beneath|in stacks beneath] faded awnings.",
        "castle": "Grey towers loom. Crows circle [above|the] crumbling battlements. "
        "[One|A] faded banner hangs over [its|the] gate.",
        "river": "Deep currents swirl. Willows trail their branches [through|in the] muddy shallows. "
        "[One|A] heron waits beside [dark|the dark] water.",
    },
    settings={
        "rainy": "{clause}[ softly| under drizzle| under steady rain| in the rain| beneath soft, steady rain"
        "| while cold rain keeps falling].",
        "foggy": "{clause}[ dimly| amid fog| behind drifting fog| in the fog| behind thick, drifting fog"
        "| as pale fog rolls closer].",
        "windy": "{clause}[ uneasily| amid gusts| amid restless winds| in the wind| as strong winds blow"
        "| while restless winds sweep past].",
        "clear": "{clause}[ peacefully| quite undisturbed| beneath cloudless skies| under a cloudless sky"
        "| beneath wide, cloudless skies| under skies swept perfectly clear].",
    },
    moods={
        "rainy": "Puddles [tremble under|dance with] falling drops. "
        "Water drips from [every|the edge of every] surface. Everything smells [like|of] wet earth.",
        "foggy": "Distant shapes blur, [then|and then] vanish. Every sound [seems|is] muffled. "
        "Damp air clings [around|to] coats [or|and] collars.",
        "windy": "Ragged clouds race [overhead|across the sky]. Each gust [feels|is] stronger than before. "
        "Anything loose rattles [or|and] flaps.",
        "clear": "[No|Not a] cloud [appears anywhere|is in sight]. Every outline [looks|is] sharp. "
        "Sound carries far [through|in the] still air.",
        "spring": "New buds swell on [bare|the bare] twigs. "
        "Spring [has only just begun|is only just beginning].",
        "summer": "Summer warmth hangs [everywhere|in the air]. Insects hum [among|in the] long grass.",
        "autumn": "Yellow leaves drift [down|to the ground]. Autumn brings [faint|a hint of] woodsmoke.",
        "winter": "Winter cold bites at [bare|the tips of] fingers. "
        "Each breath hangs [like|in a cloud of] smoke.",
        "morning": "Early light creeps [slowly|in] from eastern hills. [Another|The] day begins.",
        "afternoon": "[Slow|The slow] afternoon hours stretch on. Noon [has|is] long since gone.",
        "evening": "Daylight fades [toward|to a] dusky violet. [Distant|The first] lamps flicker on.",
        "night": "Darkness settles over [everything|it all]. [One|A] distant window still glows.",
    },
    anywhere=(
        "Somewhere far off, [one|a] dog barks [twice|and falls silent].",
        "Nobody [seems|is] hurried here.",
        "[One|A] lone figure passes, [carrying|with] nothing but [some|a loaf of] bread.",
        "Footsteps approach, pause, [then|and] fade away.",
        "Such places keep [their own slow time|a time that no clock measures].",
        "Anyone [who|that] lingers will remember [this|it] for years.",
        "Small sounds [seem|begin to seem] larger than usual.",
        "Little has changed here [for|in] generations.",
        "Faint voices mingle [somewhere nearby|with the quiet].",
        "For [one|a] long moment, [everything holds|it is perfectly] still.",
        "Time [slows|seems to slow].",
    ),
    verse_openings={
        "B": "[Birds drift|Bells echo]",
        "C": "[Clouds gather|Crows circle]",
        "D": "[Dreams linger|Doves settle]",
        "F": "[Footsteps fade|Feathers float]",
        "G": "[Geese call|Gulls glide]",
        "H": "[Hours pass|Herons rise]",
        "L": "[Lanterns glow|Leaves tumble]",
        "M": "[Mist settles|Music drifts]",
        "N": "[Neighbours wander|Nothing stirs]",
        "P": "[Pigeons wheel|Poplars sway]",
        "R": "[Rain falls|Rooks gather]",
        "S": "[Shadows stretch|Smoke curls]",
        "T": "[Thunder rolls|Travellers rest]",
        "V": "[Voices carry|Vapour rises]",
        "W": "[Wind whispers|Wings flutter]",
    },
    verse_endings=(
        " [|softly ]beyond the [|quiet |quiet {season} ]hills",
        " [|slowly ]along the [|winding |winding, half-forgotten ]lanes",
        " [|gently ]near the [|sleeping ]farms[| this {time}| this {season} {time}]",
        " [|again ]beside the [|dark |dark and silent ]water",
        " [|quietly ]past the [|empty ]fields[| of {season}| we used to know]",
        " [|far ]beyond the [|old |old grey ]rooftops[| of home]",
        " [|somewhere ]among the [|tall |tall and patient ]pines",
        " [|now ]under the [|wide |wide {season} ]skies[| above us]",
        " [|softly ]by the [|mossy ]walls[| as {time} comes]",
        " [|once more ]around the [|distant ]towers[| of our town]",
    ),
)
