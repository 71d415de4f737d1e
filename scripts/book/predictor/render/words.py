"""What a report says, in English and in Vietnamese."""

WORDS = {
    "inference": ("Inference on {}", "Suy luận trên {}"),
    "training": ("A training step on {}", "Một bước huấn luyện trên {}"),
    "generating": ("Generating on {}", "Sinh văn bản trên {}"),
    "this cpu": ("this CPU", "CPU của máy này"),
    "this cuda": ("this GPU", "GPU của máy này"),
    "headline": (
        "{}: {} and {} at the peak (modelled)",
        "{}: {}, mức bộ nhớ cao nhất {} (ước tính)",
    ),
    "likely": ("{} (likely {} to {})", "{} (thường trong khoảng {} đến {})"),
    "estimate": ("{}", "{}"),
    "at least": ("at least {}", "ít nhất {}"),
    "at most": ("at most {}", "nhiều nhất {}"),
    "fits": ("It fits in the {} free for tensors.", "Đủ bộ nhớ: máy có {} dành cho tensor."),
    "tight": (
        "It is tight: the tensors fit in the {} free, but the allocator may need more.",
        "Sát giới hạn: các tensor vừa với {} còn trống, nhưng bộ cấp phát có thể cần thêm.",
    ),
    "too large": (
        "It does not fit in the {} free for tensors.",
        "Không đủ bộ nhớ: máy chỉ có {} dành cho tensor.",
    ),
    "no size": (
        "This machine's memory is not known.",
        "Chưa biết máy này có bao nhiêu bộ nhớ.",
    ),
    "largest": (
        "The largest batch that fits is {}.",
        "Cỡ batch lớn nhất còn vừa bộ nhớ là {}.",
    ),
    "none fits": (
        "Not even a batch of 1 fits.",
        "Ngay cả batch một mẫu cũng không vừa bộ nhớ.",
    ),
    "no largest": (
        "The largest batch was not found: not every size could be traced.",
        "Không tìm được cỡ batch lớn nhất, vì có cỡ không lần theo vết (trace) được.",
    ),
    "no batch": (
        "To find the largest batch, say which dimension it is with batch_dim.",
        "Muốn tìm cỡ batch lớn nhất, hãy dùng batch_dim để chỉ ra chiều nào là batch.",
    ),
    "assumed": ("Assumed: {}.", "Giả định: {}."),
    # The keys of `assumed`, and those of its values that are words.
    "assumed machine": ("{}", "{}"),
    "assumed class": ("{}", "{}"),
    "assumed inputs": ("inputs {}", "đầu vào {}"),
    "assumed batch": ("a batch of {}", "batch {} mẫu"),
    "assumed batch_dim": ("batch_dim={}", "batch_dim={}"),
    "assumed weights": ("weights in {}", "trọng số {}"),
    "assumed products": ("products in {}", "nhân ma trận bằng {}"),
    "assumed attention": ("{} attention", "attention kiểu {}"),
    "assumed compiled": ("{}", "{}"),
    "assumed checkpointing": ("checkpointing", "có lưu điểm kích hoạt (checkpointing)"),
    "assumed optimizer": ("optimizer {}", "bộ tối ưu {}"),
    "assumed state": ("its state in {}", "trạng thái bộ tối ưu {}"),
    "assumed accumulation": ("{} micro-batches to an update", "{} batch nhỏ mỗi lần cập nhật"),
    "assumed script": (
        "one update of {}, without the loading of data",
        "một lần cập nhật của {}, không tính khâu nạp dữ liệu",
    ),
    "assumed examples": ("{} examples to an update", "{} mẫu mỗi lần cập nhật"),
    "assumed varies": (
        "the batches differ, and this is the largest of {} updates",
        "các batch không đều nhau, đây là lần lớn nhất trong {} lần cập nhật",
    ),
    "assumed values": ("values read at {}", "giá trị đọc tại {}"),
    "assumed choices": (
        "topk and argmax choose each option in turn",
        "topk và argmax chọn đều mọi phương án",
    ),
    "assumed lora": ("LoRA {}", "LoRA {}"),
    "assumed quantized": ("the blocks' matrices in {}", "ma trận của các khối ở dạng {}"),
    "assumed cache": ("{}", "{}"),
    "assumed devices": ("devices: {}", "số thiết bị: {}"),
    "assumed not run": ("never run: {}", "không chạy tới: {}"),
    "assumed stand-in loss": ("{} as the loss", "lấy {} làm hàm mất mát"),
    "tokens a second": ("{} tokens a second{}.", "{} token mỗi giây{}."),
    "with graphs": (", or {} with CUDA graphs", ", hoặc {} nếu dùng CUDA graph"),
    "first token": (
        "The first token takes {}, and the cache grows to {}.",
        "Token đầu tiên mất {}; KV cache lớn dần tới {}.",
    ),
    "traffic": (
        "Each device sends {}, which takes {}; the step waits for {} of that.",
        "Mỗi thiết bị gửi {}, hết {}; trong đó thời gian phải chờ là {}.",
    ),
    "plan": (
        "The fastest way to fit that changes only the rounding ({}, {}):",
        "Cách nhanh nhất để vừa bộ nhớ, chỉ khác ở sai số làm tròn ({}, {}):",
    ),
    "no plan": (
        "No way was found to fit it and leave the result as it is.",
        "Không tìm được cách nào vừa bộ nhớ mà vẫn giữ nguyên kết quả.",
    ),
    "plan adamw_8bit": (
        "With 8-bit Adam, which rounds the optimizer's state ({}, {}):",
        "Dùng Adam 8 bit, tức làm tròn trạng thái bộ tối ưu ({}, {}):",
    ),
    "plan lora": (
        "With LoRA, which trains only adapters ({}, {}):",
        "Dùng LoRA, tức chỉ huấn luyện các adapter ({}, {}):",
    ),
    "plan qlora": (
        "With QLoRA, which trains adapters on rounded weights ({}, {}):",
        "Dùng QLoRA, tức huấn luyện adapter trên trọng số đã làm tròn ({}, {}):",
    ),
    "plan quantize": (
        "With 4-bit weights, which change the outputs a little ({}, {}):",
        "Dùng trọng số 4 bit, đầu ra sẽ hơi khác đi ({}, {}):",
    ),
    "cards": (
        "Card|Fits|Peak|Step|Batch|Examples/s|Hours|Cost|Weights|Products",
        "GPU|Đủ chỗ|Bộ nhớ cần|Một bước|Batch|Mẫu/giây|Giờ|Chi phí|Trọng số|Nhân ma trận",
    ),
    "own batch": (
        "Modelled for a batch of {}. Where that does not fit, a card gets its largest.",
        "Ước tính cho batch {} mẫu. GPU nào không vừa thì dùng batch lớn nhất còn vừa.",
    ),
    "largest batches": (
        "Modelled. Fits, Peak and Step are for a batch of {}; the rest, for the largest.",
        "Ước tính. Ba cột đầu tính cho batch {} mẫu; các cột sau, cho batch lớn nhất.",
    ),
    "no range": (
        "≈ marks a time without a range: no step like this was checked on such a card.",
        "Dấu ≈: không có khoảng sai số, vì chưa đối chiếu loại bước này trên loại GPU ấy.",
    ),
    "bound by": ("Bound by {} ({}), mostly in {}.", "Bị giới hạn bởi {} ({}), chủ yếu ở {}."),
    "measured": (
        "Measured on {}: {} and {}; predicted for it: {} and {}.",
        "Đo trên {}: {} và {}; dự đoán cho máy ấy: {} và {}.",
    ),
    "overhead": ("overhead", "phụ trội (overhead)"),
    "memory": ("memory", "băng thông"),
    "arithmetic": ("arithmetic", "tính toán"),
    "phase": ("Phase", "Giai đoạn"),
    "module": ("Slowest modules", "Mô-đun chậm nhất"),
    "operation": ("Slowest operations", "Phép toán chậm nhất"),
    "columns": (
        "Time|Work|Moved|Peak|Bound by",
        "Thời gian|Số FLOP|Đọc ghi|Bộ nhớ cần|Chậm do",
    ),
    "forward": ("forward", "lượt xuôi"),
    "backward": ("backward", "lượt ngược"),
    "update": ("update", "cập nhật"),
    "prefill": ("prefill", "prefill"),
    "decode": ("decode", "decode"),
    "all": ("in all", "cả bước"),
    "transfers": (
        "Waits and copies|Calls|Size|Costs|What",
        "Chờ GPU và sao chép|Số lần|Dung lượng|Thời gian|Việc",
    ),
    "transfer to_device": ("copy to the GPU", "chép lên GPU"),
    "transfer to_host": ("copy from the GPU", "chép từ GPU về"),
    "transfer wait": ("wait for the GPU", "chờ GPU"),
    "picture": ("Memory through the step", "Bộ nhớ trong suốt một bước"),
    "alive": (
        "Alive at the peak|Size|Largest part",
        "Bộ nhớ lúc cao nhất|Dung lượng|Phần lớn nhất",
    ),
    "weights": ("weights and buffers", "trọng số và buffer"),
    "inputs": ("inputs", "đầu vào"),
    "optimizer": ("optimizer state", "trạng thái bộ tối ưu"),
    "gradients": ("gradients", "gradient"),
    "activations": ("activations", "giá trị kích hoạt"),
    "temporaries": ("temporaries", "tensor tạm"),
    "cache": ("KV cache", "KV cache"),
    "remedies": (
        "What would help|Time|Peak|Fits|In the book",
        "Cách khắc phục|Thời gian|Bộ nhớ cần|Đủ chỗ|Xem trong sách",
    ),
    "autocast": ("autocast", "autocast"),
    "checkpointing": ("checkpointing", "lưu điểm kích hoạt (checkpointing)"),
    "accumulation": ("accumulation", "tích luỹ gradient"),
    "fused_optimizer": ("fused optimizer", "bộ tối ưu dạng hợp nhất"),
    "half": ("weights in", "trọng số"),
    "static_cache": ("--compile, with a static cache", "--compile, với KV cache cỡ cố định"),
    "fsdp": ("FSDP", "FSDP"),
    "fusion": ("fusion", "hợp nhất kernel (fusion)"),
    "cuda_graphs": ("CUDA graphs", "CUDA graph"),
    "page autocast": ("Mixed precision", "Độ chính xác hỗn hợp"),
    "page checkpointing": ("The memory wave", "Con sóng bộ nhớ"),
    "page accumulation": (
        "Five controls on gradient flow",
        "Năm cách điều khiển luồng gradient",
    ),
    "page fused_optimizer": ("A slow step", "Một bước chạy chậm"),
    "page half": ("Data types", "Kiểu dữ liệu"),
    "page static_cache": (
        "Eager execution and its tax",
        "Thực thi tức thời và khoản thuế của nó",
    ),
    "page fsdp": ("More than one device", "Khi có nhiều thiết bị"),
    "page fusion": ("Fusion", "Hợp nhất"),
    "page cuda_graphs": (
        "Eager execution and its tax",
        "Thực thi tức thời và khoản thuế của nó",
    ),
    "verdict fits": ("yes", "có"),
    "verdict tight": ("tight", "sát"),
    "verdict no": ("no", "không"),
    "bounds": (
        "≥ marks a bound: the best that the remedy could do. The others were traced.",
        "Dấu ≥ chỉ cận dưới (mức tốt nhất có thể). Các dòng khác đã lần theo vết (trace).",
    ),
    "not traced": ("Could not trace {}: {}", "Không thể lần theo vết (trace) với {}: {}"),
    "time error": (
        "Time: off by {} on average and {} at worst, in {} real steps of this kind.",
        "Thời gian: lệch trung bình {}, nhiều nhất {}, qua {} bước cùng loại đã chạy thật.",
    ),
    "time by analogy": (
        "Time: the range comes from similar steps on other machines, and is widened for that.",
        "Thời gian: khoảng trên suy từ các bước tương tự trên máy khác, nên đã được nới rộng.",
    ),
    "time unmeasured": (
        "Time: there is no measurement of the error for such a step in {} on such a machine.",
        "Thời gian: chưa có số đo sai số cho loại bước này, với {}, trên loại máy này.",
    ),
    "memory error": (
        "Memory: off by {} on average and {} at worst, in {} real steps of this kind.",
        "Bộ nhớ: lệch trung bình {}, nhiều nhất {}, qua {} bước cùng loại đã chạy thật.",
    ),
    "memory unmeasured": (
        "Memory: there is no measurement of the error for such a step in {}.",
        "Bộ nhớ: chưa có số đo sai số cho loại bước này, với {}.",
    ),
    "uncounted": (
        "Not counted: the arithmetic of {}. FLOP and time are lower bounds.",
        "Chưa đếm được phần tính toán của {}. Số FLOP và thời gian chỉ là cận dưới.",
    ),
    "host bound": (
        "The GPU often waits for the host, so the time depends on the host's CPU too.",
        "GPU thường phải chờ CPU, nên thời gian còn tuỳ vào CPU của máy.",
    ),
    "recurrent": (
        "A recurrent layer is priced as one product, though its steps must run in turn.",
        "Tầng hồi quy được coi là một phép nhân, dù các bước của nó phải chạy lần lượt.",
    ),
    "emulated": (
        "This GPU only emulates bfloat16, more slowly than it does float32. Use float16.",
        "GPU này không có mạch tính bfloat16, nên còn chậm hơn cả float32. Hãy dùng float16.",
    ),
    "float64": (
        "This machine has no `double_flops`, so float64 is priced as float32.",
        "Máy này không có `double_flops`, nên float64 được coi là nhanh bằng float32.",
    ),
    "no tensor rate": (
        "This machine lacks `half_flops` or `tf32_flops`, so its tensor cores are left out.",
        "Máy này thiếu `half_flops` hoặc `tf32_flops`, nên ước tính bỏ qua các Tensor Core.",
    ),
    "busy": (
        "Another program was running while this machine was measured. The rates are not kept.",
        "Lúc đo máy này có chương trình khác đang chạy, nên các tốc độ đo được không được lưu.",
    ),
}


def say(language: str, key: str, *values: object) -> str:
    return WORDS[key][language == "vi"].format(*values)
