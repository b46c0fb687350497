import pytest

from spielbaum.support.files import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_as_editors_save_it(encoding):
    text = "# Für Jürgen – 5 €\r\n(28,28)"
    assert decode(text.encode(encoding)) == text


def test_big_endian_text_is_read():
    assert decode("\ufeffβ2".encode("utf-16-be")) == "β2"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_empty_file_is_no_text_and_no_cause_for_a_warning(encoding, caplog):
    assert (decode("".encode(encoding)), caplog.text) == ("", "")
