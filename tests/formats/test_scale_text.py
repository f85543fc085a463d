import pytest

from annotator.core.errors import BadInput
from annotator.core.neuroface import SCALE
from annotator.core.scale import HOUSE_BRACKMANN, Aspect
from annotator.formats.scale_text import read_scale, scale_text


@pytest.mark.parametrize("scale", [SCALE, HOUSE_BRACKMANN])
def test_a_scale_comes_back_from_its_text(scale):
    assert read_scale(scale.name, scale_text(scale), known=scale) == scale


@pytest.mark.parametrize(
    "text",
    [
        "Eye closure\n0 none\n1 full",
        "\r\n Eye closure: \r\n\r\n0. none\r\n1) full\r\n",
        "Eye closure\n0 – none\n1\t=\tfull",
    ],
)
def test_a_scale_is_read_as_people_type_it(text):
    scale = read_scale("Own", text, known=SCALE)

    assert (scale.levels, scale.aspects) == (
        (0, 1),
        (Aspect("eye_closure", "Eye closure", ("none", "full")),),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 normal\n2 weak", "no aspect is named"),
        ("Lips\n1 normal\n3 weak", "counting up by one"),
        ("Lips\nnormal\nweak", "“Lips” needs two or more lines"),
        ("Lips\n9 a\n10 b", "0 to 9"),
        ("Lips\n1 a\n2 b\nEyes\n0 a\n1 b", "same levels as “Lips”"),
        ("Lips\n1 a\n2 b\nLips\n1 a\n2 b", "second time"),
        ("Total\n1 a\n2 b", "another name"),
    ],
)
def test_a_scale_that_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_scale("Own", text, known=SCALE)
