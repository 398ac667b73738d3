"""The record of English, which is the fullest. Its lists are model-written, but for the two files of names."""

from dragoman.languages import address
from dragoman.languages.record import Language, NameCues

_ALSO_WORDS = """
Aide Amber Angel Art Aura Autumn Bacon Baker Banks Barber Basil Bass Bean Beaver Bell Berry Bill Bishop Blossom Bob
Booth Brandy Brook Brown Buck Bud Buddy Burns Bush Butcher Butler Candy Carol Carpenter Chambers Chase Cherry Chip Chuck
Clay Cliff Cook Coral Crane Crystal Daisy Dale Dawn Dean Don Drew Dusty Earl Emerald Faith Farmer Fern Flora Foster Fox
Frank Frost Fuller Gale Gates Gene Ginger Glen Glory Grace Grant Graves Guy Hardy Hazel Heath Heather Herb Holly Hope
Hunt Hunter Iris Ivy Jack Jade Jasmine Jay Jean Jewel Joy Kitty Knight Lamb Lance Lane Lily Mark Marsh Mason Matt Max
Melody Miles Miller Mills Misty Moss Nick Norm Olive Pat Patty Pearl Peg Penny Piper Poppy Porter Potter Prudence Raven
Ray Reed Rice Rich Rob Robin Rocky Rod Rose Rosy Ruby Rusty Sally Sandy Savannah Scarlet Shepherd Sherry Stone Sue Sunny
Swift Victor Violet Wade Walker Ward Wells Will Willow Wolf Wood Woods Woody Young Al Bo Ed Jo Lu Ty Vi
"""
_MOSTLY_WORDS = """
Alpha Angelic April Ash August Ball Battle Beach Beard Best Bird Black Bland Bliss Bloom Blue Bond Bonds Branch Brand
Bravo Bridges Bright Bunch Burger Call Camp Cannon Caprice Carrier Case Cash Castle Champagne Chance Charity Chastity
Christian Church Cope Cotton Couch Craft Crews Cross Crow Curry Darling Day Deal Delta Destiny Diamond Dodge Dove Downs
Duke Dung Dye Echo Elder Ethyl Field Fields Fish Flood Flowers Foreman Forest Fountain Fry Funk Gamble Gee Glass Gold
Golden Good Gray Green Grove Hall Ham Hammer Hand Hare Harmony Hatch Hawk Head Herring Holder Honey Hood Hooks Horn
House Hull Jolly June Junior Justice Keen Key Keys King Lake Land Law Lay Levy Liberty Link Little Long Love Major Marks
May Meadows Mercy Miner Minor Mock Moody Moon Noble Pace Pack Page Painter Park Parks Patience Peacock Petty Pool Post
Powers Price Prince Ransom Read Riddle Rivers Rock Roman Root Rush Sands Savage Seals Sellers Sharp Shaver Sheets
Shields Shook Short Silver Singer Slaughter Small Smart Snow Sparkle Sparks Spring Staples Star Stark Stern Steward
Story Street Strong Summer Summers Sun Swan Sweet Temple Vigil Villa Wall Walls Waters Watts Weeks West White Wills
Winter Winters Wise
"""
_ALSO_PLACES = """
Alexandria Brittany Carolina Chad Florence Geneva Georgia Jordan Milan Paris Sofia Valencia Venice Verona Virginia
"""
# Not any word in -s or -ed, since "Mark selected files" is an order.
_ACTS = (
    r"(?:is|was|has|had|will|would|can|could|does|did|said|says|told|came|went|sent|wrote|left|took|gave|got|made|saw"
    r"|ran|sat|lost|found|paid|needs|works|should|must)\b|and \p{Lu}"
    r"|\w+(?:n['’]t\b|ed(?:[.,]| (?:the|an?|his|her|my|me|us|it|to|at|in|on|for)\b))"
)
_BEFORE_NOUNS = (
    r"the|these|those|my|your|his|her|its|our|their|s|some|any|all|no|many|both|several|other|new|old|two|three|\d+"
    r"|of|for|with|in|on|to|from"
)
_CLICK = "click|press|select|choose|tap"

_NAME_CUES = NameCues(
    person=(
        r"(?<=\b(?i:meet|met|tell|told|ask|asked|thank|thanked|invite|invited|remind|marry|married|kissed|hugged|hired"
        r"|call|phoned?|e?mail(?:ed)?|(?:talk|talked|talking|speak|spoke|write|wrote|hello|regards|married) (?:to|with)"
        r"|(?:written|signed|painted) by|(?:lunch|dinner|coffee) with|name is"
        r"|friend|colleague|wife|husband|son|daughter|brother|sister|boss),? )\w+\b(?!['’])"
        r"|(?<!\b(?i:the|an?) )\w+(?= (?:is|was) (?:my|our|your|his|her) | (?:and (?:I|his|her)"
        r"|said|says|told me|wrote|called|smiled|laughed"
        r"|won|bought|spoke|asked|answered|replied|agreed|thinks|thought|knows|knew|wants|wanted|likes|loves|lives)\b)"
        r"|\w+['’]s (?:mother|father|wife|husband|son|daughter|brother|sister|friend|birthday)"
    ),
    place=(
        r"(?<=\b(?i:in|into|of|across|near|through|throughout|around|north|south|west|east|northern|southern|\w+ from"
        r"(?<=(?:am|is|are|come|comes|came|back) from)"
        r"|(?:fl[iye]|go|went|trav|trip|mov|dr[io]v|return|been|back|way)\w* (?:\w+ )?to|visit\w*) )"
    ),
    translated=(
        r"(?<=\b(?:Pope|King|Queen|Prince|Princess|Emperor|Tsar|Saint|St\.?|Lake|Mount|Cape|New)[ -])"
        r"|\w+ (?:[IVX]{2,}\b|the Great)"
    ),
    subject=rf"\w+(?= (?:{_ACTS})|['’]s |, )",
    thing=(
        rf"(?<=(?i:\b(?:the|an?|this|my|your|its|our|their|open|{_CLICK}) )"
        rf"|\p{{Lu}}\p{{L}}+[ -](?<!\b(?:If|When|But|And"
        r"|Yesterday|Today|Then|Did|Does|Is|Was|Has|Can|Will) ))|\w+(?:[ -]| of )\p{Lu}\p{Ll}"
    ),
    label=(
        rf"(?<=\b(?i:{_CLICK})(?: on)?(?: the)? )|[\p{{L}} ]{{1,40}}?(?<=\p{{Lu}}\p{{L}}+)"
        r" (?:menu|button|tab|dialog|window|option|icon|panel)\b"
    ),
    given_names="given_names.txt",
    surnames="surnames.txt",
    also_words=frozenset(_ALSO_WORDS.split()),
    mostly_words=frozenset(_MOSTLY_WORDS.split()),
    also_places=frozenset(_ALSO_PLACES.split()),
)

ENGLISH = Language(
    quotes=("“", "”"),
    title_case=True,
    word_options=True,
    loanwords=frozenset({"naïve", "naïvely", "naïveté", "coöperate"}),
    abbreviations="Mrs?|Ms|Mx|Dr|Prof",
    before_numbers="Nos?",
    scales={"hundred": 100, "dozen": 12, "lakh": 10**5, "crore": 10**7, "k": 10**3, "m": 10**6, "mn": 10**6}
    | {"mln": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12},
    number_words={"dozen": 12, "decade": 10, "centur": 100, "fortnight": 14, "half": 50, "noon": 12, "midday": 12}
    | {"midnight": 24, "tripl": 3, "trio": 3, "thrice": 3, "quarter": 4, "twice": 2, "doubl": 2, "both": 2},
    counting_words=(
        "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
        " eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
    ),
    minus="minus|negative|below",
    numbered_things=(
        r"(?:version|(?:sub)?section|chapter|figure|table|step|release|clause|article|paragraph|item|rule|part|annex"
        r"|schedule|exercise|equation|theorem)s?|(?:figs?|sec|art|para|ch|no|v)\."
    ),
    before_quantities=r"is|was|are|were|be|of|about|only|than|over|equals?|(?:cost|total|average|score|price)s?:?",
    minus_signs="minus",
    agrees_by_sound=r"(?<=\b[Aa]n? )",
    before_verbs="I|we|they|he|she|can|cannot|could|will|would|must|may|should|shall|please|\\w+n['’]t(?<!(?:is|are|was|were)n.t)",
    function_words=(
        "is|was|has|are|were|ha[dv]e?|do|does|did|can|cannot|could|will|would|must|may|might|should|and|or|but|that"
        "|which|who|when|if|now|as|of|in|on|to|at|by|for|from|with|first|then|later|here|there|today|too|instead|only"
    ),
    like_dates=frozenset({"march", "april", "may", "june", "august"}),
    before_dates=(
        "in|on|of|since|until|till|by|from|to|through|during|before|after|last|next|this|early|late|every|between|and"
        "|or|mid"
    ),
    named_days=r"(?<=\b(?:Ash|Black|Bloody|Cyber|Easter|Good|Holy|Palm|Super) )|\w+ (?:Times|Telegraph)\b",
    address=address.ENGLISH,
    titles="Mrs?|Ms|Mx|Miss|Dr|Prof|Professor",
    greetings="Hi|Hello|Hey|Dear|Thanks|Thank you|Good (?:morning|afternoon|evening|night)",
    closings="regards|sincerely|thanks|thank you|cheers|best|wishes|love|yours|faithfully|truly",
    roles=(
        "All|Everyone|Everybody|There|Again|World|Team|Sir|Madam|Customer|Client|User|Member|Colleague|Friend|Reader"
        "|Guest|Parent|Student|Applicant|Editor|Manager|Hiring|Valued|Support|Admin|Doctor|Mom|Mum|Dad|Mother|Father"
        "|Grandma|Grandpa|Uncle|Aunt|God|Lord|President|Speaker|Chair|Chairman|Minister|Prime|Secretary|Mayor"
        "|Ambassador|Folks|Guys|Human|Sales|Accounts|Marketing|Management|Service|Office|Department|Staff|Director"
        "|Committee|Board|The|And|For|To|It|We|You|Your|Our"
    ),
    name_cues=_NAME_CUES,
    plain_greetings={"Dear": "Hello,"},
    inflects_names=False,
    negations=r"not|cannot|\w+n['’]t|no|never|none|nothing|nobody|neither|nor|without",
    plurals=(
        r"(?<=child)=ren (?<=(?:\b|wo|sales|chair)m)an=en (?<=\bm)ouse=ice (?<=\bf)oot=eet (?<=\bt)ooth=eeth "
        "(?<=s)is=es (?<=[sxz]|[cs]h)=es (?<=[^aeiou])y=ies (?<=l|ea)f=ves (?<=kni|li|wi)fe=ves (?<=o)=s,es =s"
    ),
    not_plural=(
        r"(?:news|goods|means|thanks|does|series|besides|towards|sometimes)\b"
        r"|(?<=\b(?:he|she|it|who|which|also|always|never|often|usually) )"
        rf"|(?<=\w )(?<!\b(?:{_BEFORE_NOUNS}) )\w+ (?:the|an?|my|your|his|her|its|our|their|me|you|him|it|us|them)\b"
    ),
    surely_plural=rf"(?<!\w )|(?<=\b(?:{_BEFORE_NOUNS}) )|\w++(?! \w)|\w+ (?:are|were|have|do|of|can|will|must|may)\b",
    complements="of|for",
    determiners=(("a", "an"),),
    before_consonant={r"\b([Aa])n ": r"\1 "},
    before_vowel={r"\b([Aa]) ": r"\1n "},
    unclear_sounds=r"(?i:uni|us[aeu]|uti|eu|on[ec])|.\P{Ll}|\d",
)
