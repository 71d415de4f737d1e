"""What a running notebook prints, and what its folded cells are called."""

from book.project import LANGUAGES

LAB_WORDS = {
    "drawing": ("Mã vẽ hình và mã phụ trợ của {}", "Drawing and support for {}"),
    "measuring": (
        "Đang đo trên {device}, với torch {version}",
        "Measuring on {device} with torch {version}",
    ),
    "skipped": ("Bỏ qua: {reason}", "Skipped: {reason}"),
    "figures": ("Các con số:", "In numbers:"),
    "missing": (
        "Không thể so sánh với sách, vì lần chạy này thiếu: {missing}",
        "Comparing with the book needs something that this run lacks: {missing}",
    ),
    "differs": ("Lần chạy này khác với sách ở các điểm:", "This run differs from the book in:"),
}


def lab_word(lang: str, key: str) -> str:
    return LAB_WORDS[key][LANGUAGES.index(lang)]
