"""What a check says, in Vietnamese and in English."""

WORDS = {
    "passed": ("✓ Đạt cả {} phép kiểm tra.", "✓ All {} checks pass."),
    "failed": ("✗ Chưa đạt phép kiểm tra {}/{}.", "✗ Check {} of {} fails."),
    "finished": ("✓ Đã chạy xong.", "✓ Finished."),
    "error": ("✗ Mã gặp lỗi.", "✗ The code has an error."),
    "error at": ("✗ Có lỗi ở dòng {}.", "✗ There is an error on line {}."),
    "python says": ("Python báo", "Python says"),
    "input": ("Đầu vào", "Input"),
    "came": ("Nhận được", "Got"),
    "expected": ("Kết quả đúng", "Expected"),
    "hint": ("Gợi ý: {}", "Hint: {}"),
    "blank": (
        "Hãy thay dòng `raise NotImplementedError` bằng mã của bạn.",
        "Put your code in place of `raise NotImplementedError`.",
    ),
    "none": (
        "Có một giá trị là `None`. Hàm của bạn có thiếu `return` không?",
        "Something is `None`. Does your function lack a `return`?",
    ),
    "name": (
        "Python không nhận ra tên này. Hãy xem lại chính tả, và gán giá trị trước khi dùng.",
        "Python does not know that name. Check its spelling, and set it before you use it.",
    ),
    "endless": (
        "Mã chạy quá {} giây. Có vòng lặp nào không bao giờ dừng không?",
        "The code ran for over {} s. Does a loop never end?",
    ),
    "cut": (
        "[Phần in ra bị cắt sau {} ký tự.]",
        "[The output is cut after {} characters.]",
    ),
    "all yours": (
        "Mọi bài trước đều chạy bằng mã của bạn.",
        "Every earlier task ran on your own code.",
    ),
    "all the book's": (
        "Các bài trước chạy bằng mã của sách, vì chưa bài nào đạt bằng mã của bạn.",
        "The earlier tasks ran on the book's code, since none has passed with yours.",
    ),
    "some yours": (
        "Trong các bài trước, có {} bài chạy bằng mã của bạn. Các bài dùng mã của sách: {}.",
        "Earlier tasks that ran on your code: {}. The book's code stood in for: {}.",
    ),
    "earlier fault": (
        "Bài này đúng khi chạy với mã của sách. Lỗi ở trên chỉ xuất hiện khi dùng mã bạn "
        "viết ở các bài trước, nên hãy xem lại: {}.",
        "This task is right on the book's code. The failure above comes only with your "
        "earlier work, so look again at: {}.",
    ),
}


def word(lang: str, key: str, *arguments: object) -> str:
    vietnamese, english = WORDS[key]
    return (vietnamese if lang == "vi" else english).format(*arguments)
