"""What an attack says of the checks that it gets past."""

from wellform.embedded.context import DIGITS, Context, all_but
from wellform.embedded.text import ANY


def test_where_any_character_breaks_out_one_that_can_be_read_is_named():
    assert Context(all_but(DIGITS + "!")).attack(ANY).needs == '"'
