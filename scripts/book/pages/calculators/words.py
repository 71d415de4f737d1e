"""What the calculators say, in Vietnamese and in English. The script fills each {}."""

from book.project import Words

LABELS = {
    "calculator": ("Tự tính thử", "Calculator"),
    "overhead title": ("phụ trội điều phối", "dispatch overhead"),
    "break-even title": ("điểm hoà vốn của việc biên dịch", "when compiling pays off"),
    "memory title": ("card có đủ bộ nhớ không?", "does it fit the card's memory?"),
    "microcontroller title": (
        "vi điều khiển có đủ bộ nhớ không?",
        "does it fit the microcontroller?",
    ),
    "preset": ("Lấy số liệu từ", "Take the figures from"),
    "example": ("Ví dụ trong sách", "The book's example"),
    "own": ("Số liệu của bạn", "Your own figures"),
    "wide": ("Biến thể rộng hơn", "The wider variant"),
    "operations": ("Số phép toán", "Operations"),
    "overhead": ("Phụ trội mỗi phép toán (µs)", "Overhead of each (µs)"),
    "work": ("Tổng thời gian làm việc thật (µs)", "Real work in all (µs)"),
    "total_overhead": ("Tổng phụ trội", "Total overhead"),
    "ratio": ("Phụ trội / việc thật", "Overhead / work"),
    "tax": ("Thuế điều phối", "Dispatch tax"),
    "ceiling": ("Trần tăng tốc", "Ceiling on the speed-up"),
    "compile": ("Thời gian biên dịch (s)", "Compile time (s)"),
    "eager": (
        "Thời gian mỗi lần gọi hoặc mỗi mẫu, khi chạy tức thời (µs)",
        "A call or example, eager (µs)",
    ),
    "compiled": ("Thời gian ấy sau khi biên dịch (µs)", "The same, compiled (µs)"),
    "saved": ("Mỗi lần tiết kiệm được", "Saved each time"),
    "speedup": ("Mức tăng tốc", "Speed-up"),
    "calls": ("Điểm hoà vốn", "Break-even point"),
    "payback": ("Quy ra thời gian chạy tức thời", "In eager running time"),
    "millions": ("Số tham số (triệu)", "Parameters (millions)"),
    "precision": ("Độ chính xác số học", "Precision"),
    "mixed": ("Hỗn hợp, trọng số gốc FP32", "Mixed, FP32 master weights"),
    "optimizer": ("Bộ tối ưu (trạng thái FP32)", "Optimiser (FP32 state)"),
    "momentum": ("SGD có động lượng", "SGD with momentum"),
    "batch": ("Cỡ batch", "Batch size"),
    "example_size": (
        "Giá trị kích hoạt FP32 của mỗi mẫu (MB)",
        "FP32 activations an example (MB)",
    ),
    "card": ("Bộ nhớ của card (GB)", "The card's memory (GB)"),
    "reserve": ("Phần chừa cho môi trường thực thi (GB)", "Left for the runtime (GB)"),
    "resnet": ("Ví dụ trong sách: ResNet-50", "The book's example: ResNet-50"),
    "memory note": (
        "1 GB là 10⁹ byte. Card được ghi là 80 GB thật ra có gần 80 GiB, tức là nhiều hơn "
        "chừng 6%, nhưng ở đây, cũng như trong bài, ta vẫn tính là 80 GB. Phần bộ nhớ chừa lại "
        "là con số giả định, dành cho ngữ cảnh CUDA, vùng nhớ tạm và hao hụt do phân mảnh.",
        "1 GB is 10⁹ bytes. A card sold as 80 GB holds nearly 80 GiB, about 6% more; here, as "
        "in the text, it counts as 80 GB. What is left for the runtime is an assumption, and "
        "covers the CUDA context, workspaces and fragmentation.",
    ),
    "weights": ("Trọng số", "Weights"),
    "gradients": ("Gradient", "Gradients"),
    "master": ("Bản trọng số gốc", "Master weights"),
    "state": ("Trạng thái bộ tối ưu", "Optimiser state"),
    "activations": ("Giá trị kích hoạt", "Activations"),
    "total": ("Tổng", "Total"),
    "parameters": ("Số tham số", "Parameters"),
    "live_values": ("Số giá trị cùng nằm trong RAM", "Values in RAM at once"),
    "value_bytes": ("Kiểu dữ liệu", "Data type"),
    "flash_limit": ("Flash của chip (kB)", "The chip's flash (kB)"),
    "ram_limit": ("RAM của chip (kB)", "The chip's RAM (kB)"),
    "file_overhead": ("Cỡ tệp, không kể trọng số (kB)", "The file, beyond weights (kB)"),
    "bookkeeping": ("Dữ liệu quản lý trong arena (kB)", "The arena's bookkeeping (kB)"),
    "runtime measured": (
        "Cỡ tệp (không kể trọng số) và lượng dữ liệu quản lý được đo trên {}, bằng TFLite "
        "Micro bản 64 bit, cho chính mạng INT8 này. Hai con số ấy sẽ thay đổi nếu bạn dùng "
        "mạng khác, kiểu dữ liệu khác hay bo mạch thật. 1 kB là 1000 byte.",
        "The two overheads were measured on {}, in a 64-bit build of TFLite Micro, for this "
        "INT8 network. They differ for another network or type, and on a board. 1 kB is 1000 "
        "bytes.",
    ),
    "runtime unmeasured": (
        "Bản sách này chưa có số đo của TFLite Micro, nên cỡ tệp (không kể trọng số) và lượng "
        "dữ liệu quản lý tạm để là 0. Nhu cầu bộ nhớ thật sẽ cao hơn. 1 kB là 1000 byte.",
        "This build of the book has no measurement of TFLite Micro, so the two overheads "
        "start at 0 and the real need is higher. 1 kB is 1000 bytes.",
    ),
    "flash": ("Flash cần dùng", "Flash needed"),
    "ram": ("RAM cần dùng", "RAM needed"),
    "flash_share": ("Tỷ lệ flash đã dùng", "Share of the flash"),
    "ram_share": ("Tỷ lệ RAM đã dùng", "Share of the RAM"),
}
INPUT_MESSAGES = {
    "empty": ("Hãy nhập một số.", "Enter a number."),
    "unreadable": (
        "Đây không phải một số. Hãy viết theo dạng 1,5 hoặc 1.5 hoặc 2e6, không kèm đơn vị.",
        "This is not a number. Write it like 1.5, 1,5 or 2e6, with no unit.",
    ),
    "ambiguous": (
        "Số này có hai cách hiểu. Hãy viết {} nếu là số nguyên, hoặc {} nếu là số thập phân.",
        "This can be read in two ways. Write {} for thousands, or {} for a decimal.",
    ),
    "negative": ("Đại lượng này không thể âm.", "This cannot be negative."),
    "zero": ("Đại lượng này phải lớn hơn 0.", "This must be more than 0."),
    "fraction": (
        "Đây là số đếm nên phải là số nguyên.",
        "This is a count, so it must be whole.",
    ),
    "extreme": (
        "Công cụ chỉ tính được với các số từ 1e-15 đến 1e15.",
        "This is outside the calculator's range, 1e-15 to 1e15.",
    ),
    "invalid": (
        "Hãy sửa ô nhập được đánh dấu để có kết quả.",
        "Fix the marked field to get a result.",
    ),
}
VERDICTS = {
    "overhead": {
        "overhead-bound": (
            "Phụ trội tốn nhiều thời gian hơn việc thật. Hãy giảm số lần gọi, hoặc dồn thêm "
            "việc vào mỗi lần gọi.",
            "Overhead outweighs the work: make fewer calls, or give each more to do.",
        ),
        "work-bound": (
            "Phụ trội không tốn nhiều thời gian hơn việc thật. Dù bỏ hết phụ trội, mức tăng "
            "tốc cũng chỉ là {}.",
            "Overhead does not outweigh the work: removing all of it gains only {}.",
        ),
    },
    "break-even": {
        "repaid": (
            "Việc biên dịch hoàn vốn sau {} lần gọi (hoặc mẫu), nếu không cần biên dịch lại.",
            "Compiling pays off after {} calls or examples, if nothing is compiled again.",
        ),
        "never": (
            "Bản đã biên dịch không nhanh hơn, nên việc biên dịch không bao giờ hoàn vốn.",
            "The compiled call is no faster, so compiling never pays off.",
        ),
    },
    "memory": {
        "fits": (
            "Card đủ bộ nhớ. Cỡ batch tối đa là {}.",
            "It fits. The largest batch that fits is {}.",
        ),
        "any-batch": (
            "Card đủ bộ nhớ cho các phần cố định. Hãy nhập dung lượng của giá trị kích hoạt "
            "để biết card có đủ bộ nhớ cho cả bước huấn luyện không.",
            "The fixed parts fit. Enter this network's activations to see whether a step does.",
        ),
        "smaller-batch": (
            "Card không đủ bộ nhớ: còn thiếu {}. Cỡ batch tối đa là {}.",
            "It does not fit: it is {} over. The largest batch that fits is {}.",
        ),
        "no-batch": (
            "Card không đủ bộ nhớ: ngay cả batch một mẫu cũng cần {}, tính cả phần chừa lại.",
            "It does not fit even at batch 1, which needs {} with the runtime's share.",
        ),
    },
    "microcontroller": {
        "fits": (
            "Chip đủ cả flash lẫn RAM, nếu chưa tính mã của chương trình và của môi trường "
            "thực thi.",
            "It fits both flash and RAM, before the program's and the runtime's code.",
        ),
        "no-flash": ("Chip còn thiếu {} flash.", "It does not fit: it needs {} more flash."),
        "no-ram": ("Chip còn thiếu {} RAM.", "It does not fit: it needs {} more RAM."),
        "neither": (
            "Chip còn thiếu {} flash và {} RAM.",
            "It does not fit: it needs {} more flash and {} more RAM.",
        ),
    },
}


def label_of(lang: str, key: str) -> str:
    """A name such as FP32 has no translation."""
    return Words(LABELS)(lang, key) if key in LABELS else key
