"""Wordings by which MultiWOZ's users show what they are doing. They serve only to label its training turns."""

# ruff: noqa: E501

import re

from graphtalk_model.labelling.transcripts.cues import cue

REFERENCE = cue("reference|ref|confirmation|booking (?:number|code)|reservation (?:number|code)")
IN_TIME = cue("reservation|booking|booked|in time|on time")
PLACES = cue(
    "hotel|restaurant|attraction|between|two|both|guest ?house|museum|college|there|club|park|pool|theatre|church|gallery"
)
ENDS = {"departure": "start", "leaveAt": "start", "destination": "end", "arriveBy": "end"}
PLACE_END = re.compile(
    r"\b(?:(?P<start>from|leav\w+|depart\w*|out of|up at)|(?P<end>to|into|destination(?: is| will be)?|(?:arriv\w+|be) (?:in|at)))(?: the)?$"
)
TIME_END = re.compile(
    r"(?:\b(?P<start>leav\w+|depart\w*)\b(?!.*\b(?:arriv\w+|get|gets|be|by)\b)|\b(?P<end>arriv\w+)\b(?!.*\b(?:leav\w+|depart\w*|after)\b))[^.?]*$"
)
COUNTED = {
    "people": cue("people|persons?|guests?|tickets?|seats?|adults?|of us|passengers?"),
    "stay": cue("nights?|days?|nites?"),
    "stars": cue("stars?"),
}

INDIFFERENT = cue(
    "(?:does ?n[o']?t|does not|do ?n[o']?t|do not|wo ?n't) (?:really |particularly |much )?(?:matter|care|mind)|"
    "no (?:particular |real |specific )?preferences?|(?:n't|not) (?:really )?have (?:an?|any) (?:\\w+ ){0,2}preferences?|"
    "(?:not|n't) (?:too |that |really |very )?(?:picky|important|particular|concerned|an issue|a concern|a factor)|"
    "isn't (?:important|an issue|a concern)|open to|no object|not really|anywhere|"
    "any (?:\\w+ ){0,3}(?:is fine|will do|will be fine|would be fine|is ok|is okay|works|will work)"
)
NEEDLESS = cue(
    "(?:don'?t|do not|doesn'?t|does not|won'?t|will not) (?:really )?(?:need|require|have to|want)|no need|not (?:necessary|needed|required)"
)
ABOUT_IT = re.compile(
    r"(?:^|, |and |but |if |whether )(?:does|do|is|are|will|if|whether) (?:it|they|that|this|the (?:hotel|guest ?house|restaurant)|there (?:free )?(?:parking|wifi|internet))\b"
)
STRICTLY = cue(
    "type of hotel|hotel type|type hotel|not a guest ?house|rather than|instead of a guest|be a hotel|prefer a hotel|actual hotel|hotel instead|as opposed"
)
SUGGEST = cue(
    "recommend\\w*|suggest\\w*|favou?rite|you (?:can )?(?:pick|choose)|(?:pick|choose) (?:one|any|for)|surprise me|whichever|whatever|any of (?:them|those)|either"
)
BOOK = cue("book|booking|reserve|reservations?|booked|tickets?|seats?")
NOT_BOOK = cue(
    "(?:n't|not|no|dont) (?:\\w+ ){0,5}(?:book\\w*|reserv\\w+|tickets?)|before (?:\\w+ ){0,2}(?:book|reserv)\\w*|(?:thanks?|you) for (?:the |\\w+ing |my )*(?:book|reserv)\\w*|"
    "(?:my|our|hotel|restaurant) (?:booking|reservation)|(?:book|reserv)\\w* (?:\\w+ ){0,2}(?:later|myself|number|reference|isn't|is not|won't)|ticket (?:price|cost)|(?:of|for|per|is) (?:a |the |each )?tickets?|hold off|booked time"
)
NO = re.compile(r"\W*(?:no|nope|not)\b")
THANK = cue("thanks?|appreciate")
LEAVE = cue(
    "bye|goodbye|(?:that'?s|that is|be|was) (?:all|it|everything)|all i need(?:ed)?|all set|everything i need(?:ed)?|(?:nice|good|great|wonderful) (?:day|night)|nothing else|you too"
)
