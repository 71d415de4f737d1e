"""What a running notebook prints, what its folded cells are called, and what a guess gets."""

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
    "differs": (
        "Số liệu của lần chạy này không khớp với các nhận định sau trong bài:",
        "This run's numbers do not bear out these sentences of the text:",
    ),
    "stopped": ("Ô này dừng vì lỗi {problem}", "This cell stopped at {problem}"),
    "in line": (
        "Hãy xem lại dòng {line.lineno}: {line.line}",
        "See line {line.lineno}: {line.line}",
    ),
    "in support": (
        "Mã phụ trợ trong ô thu gọn không xử lý được chỗ bạn vừa sửa; hãy hoàn tác chỗ đó.",
        "The folded cell above cannot follow your last edit: undo it.",
    ),
    "reveal": ("Xem kết quả", "Show the result"),
    "skip": ("Bỏ qua, không đoán", "Skip the guess"),
    "covered": (
        "Kết quả đang được che. Hãy dự đoán trước, hoặc chọn bỏ qua.",
        "The result is covered until you guess or skip.",
    ),
    "unanswered": ("Hãy dự đoán trước, hoặc chọn bỏ qua.", "Make a guess first, or skip."),
    "unreadable": (
        "Hãy nhập một số không âm, không kèm đơn vị, chẳng hạn 1500 hoặc 0.25.",
        "Type a number with no minus sign and no unit, such as 1500 or 0.25.",
    ),
    "ambiguous": (
        "Số này có hai cách hiểu. Hãy viết {} hoặc {}.",
        "That can be read in two ways. Write {} or {}.",
    ),
    "answer": ("Kết quả:", "The result:"),
    "right": ("Bạn đoán đúng.", "You were right."),
    "wrong": ("Chưa đúng. Đáp án: {}", "Not this time. The answer: {}"),
    "skipped guess": ("Đáp án: {}", "The answer: {}"),
    "percent high": ("Bạn đoán cao hơn kết quả {}%.", "Your guess was {}% too high."),
    "percent low": ("Bạn đoán thấp hơn kết quả {}%.", "Your guess was {}% too low."),
    "times high": (
        "Số bạn đoán lớn gấp {} lần kết quả.",
        "Your guess was {} times the result.",
    ),
    "times low": ("Kết quả lớn gấp {} lần số bạn đoán.", "The result is {} times your guess."),
}


def lab_word(lang: str, key: str) -> str:
    return LAB_WORDS[key][LANGUAGES.index(lang)]
