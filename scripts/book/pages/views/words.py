"""What the build itself says on a page, in Vietnamese and in English."""

from book.measure.skips import REASONS, SkipReason
from book.project import Words

WORDS = {
    "book": (
        "Framework — tầng giữa toán học và phần cứng",
        "Frameworks: the layer between mathematics and hardware",
    ),
    "home": ("Giới thiệu", "Introduction"),
    "language": ("Tiếng Việt", "English"),
    "licence": (
        "Nội dung: CC BY-NC-SA 4.0 · Mã nguồn: MIT",
        "Text: CC BY-NC-SA 4.0 · Code: MIT",
    ),
    "to dark": ("Chuyển sang nền tối", "Switch to the dark theme"),
    "to light": ("Chuyển sang nền sáng", "Switch to the light theme"),
    "measured": ("Đo được", "Measured"),
    "modelled": ("Tính ra", "Modelled"),
    "from assumptions": ("kết quả tính toán, không phải số đo", "computed, not measured"),
    "not measured": ("chưa đo", "not measured"),
    "this machine": ("Máy dựng sách", "Build machine"),
    "skipped": ("{} không chạy được thí nghiệm này: {}.", "{} skipped this: {}."),
    "cpu of": ("CPU của máy {}", "CPU of the {} machine"),
    "the cpu of": ("CPU của máy {}", "the CPU of the {} machine"),
    "no record": ("{} chưa chạy thí nghiệm này.", "{} has not measured this."),
    "shown instead": ("Kết quả dưới đây được đo trên {}.", "What follows was measured on {}."),
    "times": ("\u00a0lần", "×"),
    "minutes": ("\u00a0phút", "\u00a0min"),
    "permalink": ("Liên kết đến mục này", "Permanent link"),
    "earlier": (
        "chạy ngày {} bằng một phiên bản cũ của chương trình",
        "run on {} by an earlier revision of the code",
    ),
    "some earlier": (
        "một phần được đo bằng phiên bản cũ của chương trình",
        "in part by an earlier revision of the code",
    ),
    "switch": ("Xem số đo của máy nào", "The machine whose measurements are shown"),
    "switch failed": (
        "Không tải được số đo của {}, nên trang này đang hiện số đo của {}.",
        "The measurements of {} could not be loaded, so this page shows those of {}.",
    ),
    "from disk": (
        "Bạn đang mở sách trực tiếp từ ổ đĩa nên không tìm kiếm được. Muốn tìm, hãy chạy "
        "`python -m http.server` trong thư mục gốc của trang web rồi mở `localhost:8000`.",
        "Opened from disk, the book has no search. To get it, run `python -m http.server` "
        "in the site's folder and open `localhost:8000`.",
    ),
    "cores": ("{} lõi", "{} cores"),
    "images": ("dữ liệu lấy từ tập đầy đủ ({} ảnh)", "drawn from the full set of {} images"),
    "sample": ("chỉ dùng tập mẫu gồm {} ảnh", "on the sample of {} images"),
    "data": ("dữ liệu thô", "raw data"),
    "output": ("Kết quả in ra", "Output"),
    "whole program": ("chương trình đầy đủ", "whole program"),
    "download": ("Tải {}", "Download {}"),
    "holds": ("Số liệu xác nhận điều này", "The figures bear this out"),
    "fails": ("không đúng trên máy này", "did not hold on this machine"),
    "fails on": ("không đúng trên {}", "did not hold on {}"),
    "unchecked": ("chưa được kiểm tra trên máy nào", "not checked on any machine"),
    "page machine": (
        "Trừ khi có ghi tên máy khác, các số đo trong bài đều lấy từ máy sau: {}.",
        "Measured numbers in the text come from this machine, unless another is named: {}.",
    ),
    "notebook": ("Tải sổ tay", "Download the notebook"),
    "colab": ("Mở trong Colab", "Open in Colab"),
    "colab upload": ("Tải lên Colab", "Upload it to Colab"),
    "folded cell": ("Mã của ô này", "This cell's code"),
    "notebook ran": (
        "Các kết quả trên có được khi chạy sổ tay này lúc dựng sách, trên {} với torch {}.",
        "The outputs are from a run of this notebook during the build, on {} with torch {}.",
    ),
    "lab time": ("Các phép đo mất tổng cộng {}", "Its measurements take {}"),
    "set-up": ("Chuẩn bị: các hàm trợ giúp dùng chung", "Set-up: the shared helpers"),
    "stored numbers": (
        "Các con số trong bài và các kết quả lưu sẵn đều lấy từ {}. "
        "Hãy chạy lần lượt các ô để có số đo trên máy của bạn.",
        "The numbers in the text and the stored outputs come from {}. "
        "Run the cells in order to get your own.",
    ),
    "back to text": ("Quay lại chỗ đang đọc", "Back to the text"),
    "answer": ("Đáp án", "Answer"),
    "check": ("Kiểm tra", "Check"),
    "right": ("✓ Đúng rồi.", "✓ That is right."),
    "wrong": (
        "✗ Chưa đúng. Hãy chọn lại, hoặc mở đáp án.",
        "✗ Not this one. Try again, or open the answer.",
    ),
    "unanswered": ("Hãy chọn một phương án trước.", "Choose an option first."),
    "pdf": ("Tải cả cuốn sách (PDF, tiếng Việt)", "Download the book (PDF, English)"),
    "contents": ("Mục lục", "Contents"),
    "printed": (
        "Đây là bản in. Bản web có thêm công cụ tính, sổ tay và toàn bộ mã của từng phép đo.",
        "The printed edition. The website adds calculators, notebooks and every script.",
    ),
    "machine": ("Máy", "Machine"),
    "hardware": ("Phần cứng và phần mềm", "Hardware and software"),
    "results": ("Số kết quả", "Results"),
    "claims that fail": (
        "Số nhận định sai trên ít nhất một máy: {}",
        "False on at least one machine: {}",
    ),
    "no claim fails": (
        "Trong các lần kiểm tra đã chạy, chưa có nhận định nào sai.",
        "No claim has failed on a machine that checked it.",
    ),
    "claims of some": (
        "Số nhận định chỉ kiểm tra được trên một vài máy: {}",
        "Only some machines can check these: {}",
    ),
    "claims unchecked": (
        "Số nhận định chưa được kiểm tra trên máy nào: {}",
        "Not yet checked on any machine: {}",
    ),
    "claims that hold": (
        "Số nhận định đúng trên những máy được nêu tên, và chưa sai trên máy nào: {}",
        "True on the machines named, and false on none: {}",
    ),
    "holds on": ("đúng trên {}", "holds on {}"),
    "not checked on": ("chưa kiểm tra trên {}", "not checked on {}"),
    "at size": ("{} (cỡ {})", "{} (size {})"),
    "and more": ("{} và {} máy khác", "{} and {} more"),
    "on the website": ("trên bản web", "on the website"),
    "call cost": ("Một lần gọi add_(1.0)", "A call of add_(1.0)"),
    "bandwidth": ("Băng thông bộ nhớ", "Memory bandwidth"),
    "peak": ("Tốc độ tính toán tối đa", "Peak arithmetic rate"),
    "compile time": ("Biên dịch lần đầu", "Cold compile"),
    "constants alt": (
        "Biểu đồ cột so sánh bốn hằng số của các máy.",
        "Bar charts that compare four constants of the machines.",
    ),
}
word = Words(WORDS)


def spoken(lang: str, value: str) -> str:
    """Vietnamese prose says a ratio, or a number of minutes, in words."""
    for key in ("times", "minutes"):
        if value.endswith(symbol := word("en", key)):
            return value.removesuffix(symbol) + word(lang, key)
    return value


def skip_reason(lang: str, reason: SkipReason) -> str:
    if lang == "vi" and reason.code in REASONS:
        return Words(REASONS)(lang, reason.code, " hoặc ".join(reason.arguments))
    return reason.text
