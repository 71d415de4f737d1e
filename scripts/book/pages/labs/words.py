"""What a lab's folded cells and stored outputs are called, and what a guess gets."""

from book.project import Words

LAB_WORDS = {
    "drawing": ("Mã vẽ hình và mã phụ trợ của {}", "Drawing and support for {}"),
    "figures": ("Các con số:", "In numbers:"),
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
lab_word = Words(LAB_WORDS)
