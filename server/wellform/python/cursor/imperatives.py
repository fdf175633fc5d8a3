"""Tell a comment that says what to do from one that explains, by its first word."""

import re

_VERBS = """
    access accumulate add append apply ask assert assign average build calculate call capitalize
    cast change check choose clamp clean clear close collect combine compare compile compress
    compute concatenate connect construct convert copy count create cut declare decode decrement
    decrypt deduplicate define delete deserialize determine display divide do double download draw
    drop dump empty encode encrypt ensure enumerate escape evaluate execute exit extend extract
    fetch fill filter find flatten flip format generate get give go grab group hash import increase
    increment index initialise initialize insert instantiate invert iterate join keep list load log
    look loop lower lowercase make map match measure merge move multiply negate normalise normalize
    open order output pad parse pick plot pop prepend print push put query raise rank read reduce
    remove rename repeat replace reset reshape resize retrieve return reverse rotate round run
    sample save scale search select send serialise serialize set show shuffle skip sleep slice sort
    split square start stop store strip subtract sum swap take test transform transpose trim
    truncate turn unpack unpickle unzip update upload uppercase use validate verify wait walk wrap
    write yield zip
"""
_INSTRUCTION = re.compile(
    rf"(?:\d+[.)] |step \d+\W+|(?:now|then|first|next|finally|\w+ly|how to|if .*,),? )?"
    rf"(?:{'|'.join(_VERBS.split())})(?:e?s)? (?!(?:is|are|was|were|has|of)\b)",
    re.IGNORECASE,
)


def opens_with_a_verb(sentence: str) -> bool:
    return bool(_INSTRUCTION.match(sentence))
