import pytest

from phonoscope.text.reading.writing import Writing

read = Writing().normalize


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("$40B", "forty billion dollars"),
        ("$5-10", "five to ten dollars"),
        ("€3,50 or 3,50 €", "three euros fifty cents or three euros fifty cents"),
        ("a $5 bill", "a five dollar bill"),
        ("$15/month", "fifteen dollars per month"),
        ("1250 chairs", "one thousand two hundred and fifty chairs"),
        ("in 1250", "in twelve fifty"),
        ("the 2020 elections", "the twenty twenty elections"),
        ("2-3 days", "two to three days"),
        ("5 - 3 = 2", "five minus three equals two"),
        ("1990–1995", "nineteen ninety to nineteen ninety five"),
        ("60 mph", "sixty miles per hour"),
        ("1 ft, 25 m² and 1°C", "one foot, twenty five square meters and one degree celsius"),
        ("1 1/2 cups", "one and a half cups"),
        ("a U.S. firm", "a u s firm"),
        ("In the U.S. The end.", "in the u s. the end."),
        ("The US and WHO told us who", "the u s and w h o told us who"),
        ("NASA is NOT here", "nasa is not here"),
        ("TELL US WHO IT IS", "tell us who it is"),
        ("THE PART I PLAYED", "the part i played"),
        ("Main St. is by St. Paul's", "main street is by saint paul's"),
        ("Dr. Lee of 12 Oak Dr. came", "doctor lee of twelve oak drive came"),
        ("on Jan. 5, 2021", "on january fifth, twenty twenty one"),
        ("Jan is 5", "jan is five"),
        ("25/12/2023", "the twenty fifth of december twenty twenty three"),
        ("Mon-Fri, 9am-5:30pm", "monday to friday, nine eigh m to five thirty p m"),
        ("Acme Inc. opened", "acme incorporated opened"),
        ("Try plan B. Call J. Smith.", "try plan b. call j smith."),
        ("Henry VIII in Part II", "henry the eighth in part two"),
        ("May I mix it?", "may i mix it?"),
        ("jo_b@example.com.", "jo underscore b at example dot com."),
        ("https://bbc.co.uk/news", "b b c dot co dot u k slash news"),
        ("(555) 010-4567", "five five five, zero one zero, four five six seven"),
        ("Austin, TX 78701", "austin, texas seven eight seven zero one"),
        ("# Title\nSome **text**", "title. - some text"),
        ("One\n\nwrapped\nline", "one. - wrapped line"),
        ("Buy:\n- eggs\n- [milk](https://a.org)", "buy. eggs. milk"),
    ],
)
def test_everyday_text_is_read_as_people_say_it(written, said):
    assert read(written) == said.upper()


def test_other_languages_get_pauses_and_no_english():
    assert Writing(language=None).normalize("# Dr. Ott\nIm VIII.") == "DR. OTT. - IM VIII."
