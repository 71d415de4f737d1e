"""What the workshop's buttons, notebook and folder say, in Vietnamese and in English."""

from book.project import Words

WORDS = {
    "check": ("Kiểm tra", "Check"),
    "run": ("Chạy", "Run"),
    "edit": ("Sửa mã", "Edit"),
    "stop": ("Dừng", "Stop"),
    "solution": ("Lời giải", "Solution"),
    "reset": ("Làm lại", "Start again"),
    "size": ("tải Python, {} MB", "loads Python, {} MB"),
    "size from": ("tải Python từ {1}, tối đa {0} MB", "loads Python from {1}, up to {0} MB"),
    "given": ("Mã có sẵn của chặng này", "The code that this stage gives you"),
    "export": ("Tải bài làm về", "Download my work"),
    "import": ("Nạp bài làm từ tệp", "Load my work"),
    "folder": ("Tải thư mục cho pytest", "Download the folder for pytest"),
    "set-up": ("Chuẩn bị: hãy chạy ô này trước", "Set-up: run this cell first"),
    "notebook guide": (
        "Trên Colab, hãy lưu một bản sao vào Drive để giữ được bài làm. "
        "Chạy ô chuẩn bị trước. Mỗi bài là một ô mở đầu bằng `%%task`: viết mã của bạn "
        "vào đó rồi chạy ô để kiểm tra. Bài sau dùng mã của các bài đã đạt trong phiên này. "
        "Muốn xem lời giải, chạy `%solution row_major` (thay bằng tên bài) trong một ô mới.",
        "On Colab, save a copy in your Drive, so that your work is kept. "
        "Run the set-up cell first. A task is a cell that starts with `%%task`: write your "
        "code there, and run the cell to check it. Later tasks use those that have passed "
        "since the kernel started. For a solution, run `%solution row_major`, with the "
        "task's name, in a new cell.",
    ),
    "folder guide": (
        "Mỗi chặng là một thư mục, gồm `README.md` và mỗi bài một tệp. Trong các tệp ấy, bạn "
        "dùng được mọi hàm và lớp của framework mà không cần `import`. Lời giải nằm trong "
        "`workshop/framework/`. Cần Python 3.11 trở lên. Ba lệnh sau lần lượt cài đặt, kiểm "
        "tra cho tới bài đầu tiên chưa đạt, và chạy chương trình cuối của một chặng.",
        "A stage is a folder, with a `README.md` and a file for each task. Every name of the "
        "framework can be used in those files with no `import`. The solutions are in "
        "`workshop/framework/`. It needs Python 3.11 or later. These commands install, check "
        "up to the first task that fails, and run a stage's last program.",
    ),
}
# For assets/scripts/workshop/, which fills in each {}.
SCRIPT_WORDS = {
    "editor": ("Mã Python: {}", "Python code: {}"),
    "keys": (
        "Ctrl+Enter để chạy. Tab để thụt lề; Esc rồi Tab để rời ô soạn mã.",
        "Ctrl+Enter runs it. Tab indents; Esc and then Tab leaves.",
    ),
    "indent": ("Thụt lề", "Indent"),
    "dedent": ("Bỏ thụt lề", "Unindent"),
    "restore": ("Trở lại mã của tôi", "Back to my code"),
    "other": ("Bản khác của tôi ({})", "My other versions ({})"),
    "loading": ("Đang tải Python…", "Loading Python…"),
    "waiting": (
        "Đang chờ một ô mã khác trên trang chạy xong…",
        "Waiting for another run on this page…",
    ),
    "running": ("Đang chạy…", "Running…"),
    "stopped": ("Đã dừng. Mã của bạn vẫn còn nguyên.", "Stopped. Your code is as you left it."),
    "crashed": (
        "Python dừng đột ngột, có thể vì hết bộ nhớ hoặc đệ quy quá sâu. "
        "Mã của bạn vẫn còn nguyên.",
        "Python crashed, perhaps from too much memory or recursion. Your code is kept.",
    ),
    "unavailable": (
        "Không tải được Python. Mã của bạn vẫn còn nguyên; hãy kiểm tra mạng rồi thử lại.",
        "Python could not be loaded. Your code is kept: check the connection and try again.",
    ),
    "use notebook": ("Hoặc làm bài trong sổ tay.", "Or work in the notebook."),
    "go to line": ("Tới dòng {}", "Go to line {}"),
    "own": ("đã đạt", "passed"),
    "helped": ("đã đạt nhờ lời giải", "passed with the solution"),
    "started": ("đang làm", "started"),
    "new": ("chưa làm", "not started"),
    "passed before": ("✓ Mã này đã đạt.", "✓ This code has passed."),
    "total": ("Đã đạt {}/{} bài.", "{} of {} tasks passed."),
    "total helped": ("Số bài đạt nhờ lời giải: {}.", "With the solution: {}."),
    "unsaved": (
        "Trình duyệt không cho lưu, nên mã sẽ mất khi bạn rời trang.",
        "The browser refuses to save, so your code will go when you leave the page.",
    ),
    "export": WORDS["export"],
    "loaded": (
        "Số bài đã nạp: {}. Mã cũ vẫn được giữ trong mục “Bản khác của tôi”.",
        "Pieces of code loaded: {}. What was here is kept as another version.",
    ),
    "not work": (
        "Đây không phải tệp do nút “Tải bài làm về” tạo ra, hoặc tệp đã hỏng. Chưa có gì "
        "thay đổi.",
        "This file is damaged, or is not from “Download my work”. Nothing was changed.",
    ),
    "too large": (
        "Tệp lớn hơn {} MB nên không phải bài làm. Chưa có gì thay đổi.",
        "This file is over {} MB, so it is not saved work. Nothing was changed.",
    ),
}
workshop_word = Words(WORDS)
script_words = Words(SCRIPT_WORDS).every
