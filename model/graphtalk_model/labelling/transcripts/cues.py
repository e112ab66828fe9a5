"""English wordings by which people show what they are doing, in any domain. They serve only to label transcripts."""

import re


def cue(*alternatives: str) -> re.Pattern[str]:
    """For lower-case text."""
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b")


PREPOSITIONS = frozenset({"in", "at", "near", "around", "from", "to", "on", "by", "for", "with", "of", "per"})

GREET = re.compile(r"\W*(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?\W*$")
YES = re.compile(r"\W*(?:yes|yeah|yea|yep|yup|sure|please do|go ahead|absolutely|of course|definitely|correct)\b")
NO = re.compile(r"\W*(?:no|nope|nah|not|nothing)\b")
APPROVE = cue(
    r"sounds?|works?|perfect|great|good|fine|nice|ok(?:ay)?|alright|right|correct|suits?|like (?:it|that)|confirm\w*"
)
THANK = cue(r"thanks?|thankyou|appreciated?|grateful|cheers")
LEAVE = cue(
    r"(?:good ?)?bye|(?:that'?s|that is|be|was) (?:all|it|everything)|all (?:i|that i) (?:need|want)\w*|all set",
    r"(?:nice|good|great|wonderful) (?:day|night)|nothing (?:else|more)|i'?m done|enough for",
)
QUESTION = re.compile(
    r"\?|\b(?:what|whats|where|how|which|whether|if|tell|give|know|provide|send|(?:is|are|does|do) (?:it|they|the))\b"
)
ABOUT_IT = cue(
    r"(?:is|are|does|do|will|if|whether) (?:it|they|that|this|the)",
    r"^(?:is|are) (?!there (?:an?|any\w*|some\w*|one)\b)\w+",
)
ANOTHER = cue(r"another|others?|else|different|alternatives?|more options|next one|(?:keep|continue) \w+ing")
INDIFFERENT = cue(
    r"(?:does ?n'?t|does not|do ?n'?t|do not) (?:really )?(?:matter|care|mind|need|have to)|no preference",
    r"not (?:important|picky|necessary)|(?:n't|not) have an?y? preference|any \w+ (?:is fine|will do)|or not",
)
NEGATED = re.compile(r"(?:\b(?:no|not|without|non)|n't)\W+(?:\w+ ){0,2}$")
AT_LEAST = re.compile(r"\b(?:at least|minimum(?: of)?|no (?:less|fewer) than|(?<!no )more than|over|above)\W*$")
AT_MOST = re.compile(r"\b(?:at most|max(?:imum)?(?: of)?|no more than|(?<!no )less than|under|below|up to)\W*$")

BOOK = cue(r"book(?:ing|ed)?|reserv\w+|schedul\w+|appointments?|set up|arrange")
VISIT = cue(r"visit\w*|viewing|tour")
NOT_NOW = re.compile(
    r"(?:n't|\bnot|\bno|\bdont)\b[^.,?!]*\b(?:book|reserv|schedul|appointment|visit|now|yet|time|moment)"
    r"|\blater\b|\bmyself\b|\bhold off|\bthanks?(?: you)? for"
)
SUCCESS = re.compile(
    r"\b(?:booked|reserved|confirmed|scheduled|success\w*|reference)\b"
    r"|\b(?:is|been|was|have|'ve) (?:made|set|completed?|done)\b"
)
FAILURE = re.compile(
    r"\b(?:unable|unsuccessful|failed|fully booked|cannot)|(?:n't|\bnot) (?:\w+ )?(?:able|book|ma[kd]e)"
)
ENDING = re.compile(
    r"\b(?:check\w*[ -]?out|until|till|through|leav\w+|return\w*|end\w*|drop\w*)\b[^,.]*$|\bto (?:the )?$"
)
"""What comes before the last day of a stay."""

COUNTS = {
    "people": ("people", "person", "persons", "guests", "guest", "adults", "adult", "seats", "of us"),
    "nights": ("nights", "night", "days", "day"),
}
"""Words that count the same thing in a booking."""
