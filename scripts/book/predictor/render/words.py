"""What a report says, in Vietnamese and in English."""

from book.project import Words

WORDS = {
    "inference": ("Suy luận trên {}", "Inference on {}"),
    "training": ("Một bước huấn luyện trên {}", "A training step on {}"),
    "generating": ("Sinh văn bản trên {}", "Generating on {}"),
    "this cpu": ("CPU của máy này", "this CPU"),
    "this cuda": ("GPU của máy này", "this GPU"),
    "headline": (
        "{}: mất {}, mức bộ nhớ cao nhất là {} (ước tính)",
        "{}: {} and {} at the peak (modelled)",
    ),
    "likely": ("{} (nhiều khả năng từ {} đến {})", "{} (likely {} to {})"),
    "estimate": ("{}", "{}"),
    "at least": ("ít nhất {}", "at least {}"),
    "at most": ("nhiều nhất {}", "at most {}"),
    "fits": ("Đủ bộ nhớ: máy có {} dành cho tensor.", "It fits in the {} free for tensors."),
    "tight": (
        "Sát giới hạn: máy còn trống {}, đủ chứa tensor, nhưng bộ cấp phát có thể cần thêm.",
        "It is tight: the tensors fit in the {} free, but the allocator may need more.",
    ),
    "too large": (
        "Không đủ bộ nhớ: máy chỉ có {} dành cho tensor.",
        "It does not fit in the {} free for tensors.",
    ),
    "no size": (
        "Chưa biết máy này có bao nhiêu bộ nhớ.",
        "This machine's memory is not known.",
    ),
    "largest": (
        "Cỡ batch lớn nhất còn vừa bộ nhớ là {}.",
        "The largest batch that fits is {}.",
    ),
    "none fits": (
        "Ngay cả batch một mẫu cũng không vừa bộ nhớ.",
        "Not even a batch of 1 fits.",
    ),
    "none is safe": (
        "Giảm cỡ batch cũng không tạo đủ chỗ dư.",
        "No smaller batch leaves enough to spare.",
    ),
    "grows": (
        "Sát giới hạn: mỗi lần cập nhật lại giữ thêm {}. Nếu không được giải phóng, phần ấy "
        "sẽ chiếm hết {} còn trống sau chừng {} lần.",
        "It is tight: each update keeps {} more. Unless that is freed, it fills the {} free "
        "in about {} updates.",
    ),
    "outside": (
        "Ngoài lúc cập nhật, chương trình cần tới {} tại {}; kết luận tính theo mức này.",
        "Outside the update it needs {}, at {}, and the verdict goes by that.",
    ),
    "no largest": (
        "Không tìm được cỡ batch lớn nhất, vì lần theo vết (tracing) thất bại ở một số cỡ.",
        "The largest batch was not found: not every size could be traced.",
    ),
    "no batch": (
        "Muốn tìm cỡ batch lớn nhất, hãy dùng batch_dim để chỉ ra chiều nào là batch.",
        "To find the largest batch, say which dimension it is with batch_dim.",
    ),
    "assumed": ("Giả định: {}.", "Assumed: {}."),
    # The keys of `assumed`, and those of its values that are words.
    "assumed machine": ("{}", "{}"),
    "assumed class": ("{}", "{}"),
    "assumed inputs": ("đầu vào {}", "inputs {}"),
    "assumed batch": ("batch {} mẫu", "a batch of {}"),
    "assumed batch_dim": ("batch_dim={}", "batch_dim={}"),
    "assumed weights": ("trọng số kiểu {}", "weights in {}"),
    "assumed products": ("nhân ma trận bằng {}", "products in {}"),
    "assumed attention": ("attention kiểu {}", "{} attention"),
    "assumed compiled": ("{}", "{}"),
    "assumed checkpointing": ("có lưu điểm kích hoạt (checkpointing)", "checkpointing"),
    "assumed optimizer": ("bộ tối ưu {}", "optimizer {}"),
    "assumed state": ("trạng thái bộ tối ưu kiểu {}", "its state in {}"),
    "assumed accumulation": ("{} microbatch mỗi lần cập nhật", "{} micro-batches to an update"),
    "assumed script": (
        "một lần cập nhật của {}, không tính khâu nạp dữ liệu; các lần sau cũng giống vậy",
        "one update of {}, without the loading of data; later updates are alike",
    ),
    "assumed examples": ("{} mẫu mỗi lần cập nhật", "{} examples to an update"),
    "assumed varies": (
        "các batch không đều nhau nên báo cáo lấy lần nặng nhất trong {} lần cập nhật",
        "the batches differ, and this is the largest of {} updates",
    ),
    "assumed values": ("giá trị đọc tại {}", "values read at {}"),
    "assumed draws": ("chạy nhánh nặng hơn tại {}", "the heavier branch at {}"),
    "assumed choices": (
        "topk và argmax lần lượt chọn từng phương án",
        "topk and argmax choose each option in turn",
    ),
    "assumed ones": (
        "số nguyên và mặt nạ trên meta đều bằng 1",
        "integers and masks on meta are ones",
    ),
    "assumed lengths": ("chuỗi nào cũng dài tối đa", "packed sequences have their full length"),
    "assumed selections": (
        "mặt nạ tại {} giữ lại mọi phần tử",
        "the mask at {} keeps everything",
    ),
    "assumed statistics": (
        "batch norm dùng thống kê của batch",
        "batch norm uses the batch's statistics",
    ),
    "assumed frozen": ("{} trọng số luôn bị đóng băng", "{} of the weights stay frozen"),
    "assumed unquantized": (
        "bitsandbytes bỏ qua, không lượng tử hoá các chuyên gia (expert)",
        "the experts unquantised, since bitsandbytes passes them over",
    ),
    "assumed lora": ("LoRA {}", "LoRA {}"),
    "assumed quantized": ("ma trận của các khối ở dạng {}", "the blocks' matrices in {}"),
    "assumed cache": ("{}", "{}"),
    "assumed devices": ("số thiết bị: {}", "devices: {}"),
    "assumed not run": ("các phần không được chạy: {}", "never run: {}"),
    "assumed stand-in loss": ("lấy {} làm hàm mất mát", "{} as the loss"),
    "tokens a second": ("Sinh được {} token mỗi giây{}.", "{} tokens a second{}."),
    "with graphs": (", hoặc {} token nếu dùng CUDA graph", ", or {} with CUDA graphs"),
    "first token": (
        "Token đầu tiên mất {}; KV cache lớn dần tới {}.",
        "The first token takes {}, and the cache grows to {}.",
    ),
    "traffic": (
        "Mỗi thiết bị gửi {}, mất {}; trong đó, thời gian phải ngừng tính để chờ là {}.",
        "Each device sends {}, which takes {}; the step waits for {} of that.",
    ),
    "plan": (
        "Cách chạy nhanh nhất mà vẫn đủ bộ nhớ ({}, {}); kết quả chỉ lệch do làm tròn:",
        "The fastest way to fit that changes only the rounding ({}, {}):",
    ),
    "no plan": (
        "Không tìm được cách nào để mô hình vừa bộ nhớ mà vẫn giữ nguyên kết quả.",
        "No way was found to fit it and leave the result as it is.",
    ),
    "plan parts": (
        "Chia nhỏ batch; kết quả sẽ khác, vì các mẫu trong batch tác động lên nhau ({}, {}):",
        "In parts, which changes the result, as a batch's examples affect each other ({}, {}):",
    ),
    "plan adamw_8bit": (
        "Dùng Adam 8 bit, tức làm tròn trạng thái bộ tối ưu ({}, {}):",
        "With 8-bit Adam, which rounds the optimizer's state ({}, {}):",
    ),
    "plan lora": (
        "Dùng LoRA, tức chỉ huấn luyện các adapter ({}, {}):",
        "With LoRA, which trains only adapters ({}, {}):",
    ),
    "plan qlora": (
        "Dùng QLoRA, tức huấn luyện adapter trên trọng số đã làm tròn ({}, {}):",
        "With QLoRA, which trains adapters on rounded weights ({}, {}):",
    ),
    "plan quantize": (
        "Dùng trọng số 4 bit, đầu ra sẽ hơi khác đi ({}, {}):",
        "With 4-bit weights, which change the outputs a little ({}, {}):",
    ),
    "cards": (
        "GPU|Đủ bộ nhớ|Bộ nhớ cao nhất|Một bước|Batch|Mẫu/giây|Số giờ|Chi phí|"
        "Kiểu trọng số|Kiểu tính toán",
        "Card|Fits|Peak|Step|Batch|Examples/s|Hours|Cost|Weights|Products",
    ),
    "own batch": (
        "Ước tính cho batch {} mẫu. GPU nào thiếu bộ nhớ thì dùng batch lớn nhất có thể.",
        "Modelled for a batch of {}. Where that does not fit, a card gets its largest.",
    ),
    "script's batch": (
        "Ước tính theo batch của chính chương trình: {} mẫu cho mỗi lần cập nhật.",
        "Modelled for the script's own batch: {} examples to an update.",
    ),
    "largest batches": (
        "Ước tính bộ nhớ và thời gian một bước cho batch {} mẫu, các cột sau cho batch "
        "lớn nhất.",
        "Modelled. Fits, Peak and Step are for a batch of {}; the rest, for the largest.",
    ),
    "no range": (
        "Số kèm dấu ≈ không có khoảng sai số, vì chưa đo bước tương tự trên loại GPU ấy.",
        "≈ marks a time without a range: no step like this was checked on such a card.",
    ),
    "bound by": (
        "Tốc độ bị giới hạn bởi {}; phần này chiếm {} thời gian, chủ yếu ở {}.",
        "Bound by {} ({}), mostly in {}.",
    ),
    "measured": (
        "Đo trên {}: {} và {}; dự đoán cho máy ấy: {} và {}.",
        "Measured on {}: {} and {}; predicted for it: {} and {}.",
    ),
    "overhead": ("phụ trội (overhead)", "overhead"),
    "memory": ("băng thông bộ nhớ", "memory"),
    "arithmetic": ("tính toán", "arithmetic"),
    "phase": ("Giai đoạn", "Phase"),
    "module": ("Mô-đun chậm nhất", "Slowest modules"),
    "operation": ("Phép toán chậm nhất", "Slowest operations"),
    "columns": (
        "Thời gian|Số FLOP|Byte đọc ghi|Bộ nhớ cao nhất|Bị giới hạn bởi",
        "Time|Work|Moved|Peak|Bound by",
    ),
    "forward": ("lượt xuôi", "forward"),
    "backward": ("lượt ngược", "backward"),
    "update": ("cập nhật", "update"),
    "prefill": ("prefill", "prefill"),
    "decode": ("decode", "decode"),
    "all": ("cả bước", "in all"),
    "transfers": (
        "Nơi chờ GPU hoặc chép dữ liệu|Số lần|Dung lượng|Thời gian|Thao tác",
        "Waits and copies|Calls|Size|Costs|What",
    ),
    "transfer to_device": ("chép lên GPU", "copy to the GPU"),
    "transfer to_host": ("chép từ GPU về", "copy from the GPU"),
    "transfer wait": ("chờ GPU", "wait for the GPU"),
    "picture": ("Bộ nhớ trong suốt một bước", "Memory through the step"),
    "alive": (
        "Thành phần lúc tốn bộ nhớ nhất|Dung lượng|Mô-đun chiếm nhiều nhất",
        "Alive at the peak|Size|Largest part",
    ),
    "weights": ("trọng số và buffer", "weights and buffers"),
    "inputs": ("đầu vào", "inputs"),
    "optimizer": ("trạng thái bộ tối ưu", "optimizer state"),
    "gradients": ("gradient", "gradients"),
    "activations": ("giá trị kích hoạt", "activations"),
    "temporaries": ("tensor tạm", "temporaries"),
    "cache": ("KV cache", "KV cache"),
    "remedies": (
        "Cách khắc phục|Thời gian|Bộ nhớ cao nhất|Đủ bộ nhớ|Xem trong sách",
        "What would help|Time|Peak|Fits|In the book",
    ),
    "autocast": ("autocast", "autocast"),
    "checkpointing": ("lưu điểm kích hoạt (checkpointing)", "checkpointing"),
    "accumulation": ("tích luỹ gradient", "accumulation"),
    "fused_optimizer": ("bộ tối ưu dạng hợp nhất", "fused optimizer"),
    "half": ("trọng số kiểu", "weights in"),
    "static_cache": ("--compile, với KV cache cỡ cố định", "--compile, with a static cache"),
    "fsdp": ("FSDP", "FSDP"),
    "fusion": ("hợp nhất kernel", "fusion"),
    "cuda_graphs": ("CUDA graph", "CUDA graphs"),
    "page autocast": ("Độ chính xác hỗn hợp", "Mixed precision"),
    "page checkpointing": ("Con sóng bộ nhớ", "The memory wave"),
    "page accumulation": (
        "Năm cách điều khiển luồng gradient",
        "Five controls on gradient flow",
    ),
    "page fused_optimizer": ("Một bước chạy chậm", "A slow step"),
    "page half": ("Kiểu dữ liệu", "Data types"),
    "page static_cache": (
        "Thực thi tức thời và khoản thuế của nó",
        "Eager execution and its tax",
    ),
    "page fsdp": ("Khi có nhiều thiết bị", "More than one device"),
    "page fusion": ("Hợp nhất", "Fusion"),
    "page cuda_graphs": (
        "Thực thi tức thời và khoản thuế của nó",
        "Eager execution and its tax",
    ),
    "verdict fits": ("có", "yes"),
    "verdict tight": ("sát giới hạn", "tight"),
    "verdict no": ("không", "no"),
    "bounds": (
        "Số kèm dấu ≥ là mức tốt nhất có thể đạt. Các số khác tính từ vết chạy thử (trace).",
        "≥ marks a bound: the best that the remedy could do. The others were traced.",
    ),
    "not traced": (
        "Không thể lần theo vết (tracing) khi dùng {}: {}",
        "Could not trace {}: {}",
    ),
    "time error": (
        "Sai số thời gian: trung bình {}, lớn nhất {}, đo trên {} bước cùng loại đã chạy thật.",
        "Time: off by {} on average and {} at worst, in {} real steps of this kind.",
    ),
    "time by analogy": (
        "Khoảng sai số thời gian suy từ các bước tương tự; bước này chưa được đo trên máy này.",
        "Time: the range comes from similar steps; this one is unchecked on this machine.",
    ),
    "time unmeasured": (
        "Sai số thời gian: chưa được đo cho loại bước này với kiểu {} trên loại máy này.",
        "Time: there is no measurement of the error for such a step in {} on such a machine.",
    ),
    "memory error": (
        "Sai số bộ nhớ: trung bình {}, lớn nhất {}, đo trên {} bước cùng loại đã chạy thật.",
        "Memory: off by {} on average and {} at worst, in {} real steps of this kind.",
    ),
    "memory unmeasured": (
        "Sai số bộ nhớ: chưa được đo cho loại bước này với kiểu {}.",
        "Memory: there is no measurement of the error for such a step in {}.",
    ),
    "uncounted": (
        "Chưa đếm được phần tính toán của {}. Số FLOP và thời gian chỉ là cận dưới.",
        "Not counted: the arithmetic of {}. FLOP and time are lower bounds.",
    ),
    "host bound": (
        "GPU thường phải chờ CPU, nên thời gian còn tuỳ vào CPU của máy.",
        "The GPU often waits for the host, so the time depends on the host's CPU too.",
    ),
    "recurrent": (
        "Tầng hồi tiếp (RNN) được tính như một phép nhân ma trận, dù phải chạy từng bước.",
        "A recurrent layer is priced as one product, though its steps must run in turn.",
    ),
    "emulated": (
        "GPU này chỉ giả lập bfloat16, nên kiểu này còn chậm hơn float32. Hãy dùng float16.",
        "This GPU only emulates bfloat16, more slowly than it does float32. Use float16.",
    ),
    "float64": (
        "Máy này không có `double_flops`, nên float64 được coi là nhanh bằng float32.",
        "This machine has no `double_flops`, so float64 is priced as float32.",
    ),
    "no tensor rate": (
        "Máy này thiếu `half_flops` hoặc `tf32_flops`, nên ước tính bỏ qua các Tensor Core.",
        "This machine lacks `half_flops` or `tf32_flops`, so its tensor cores are left out.",
    ),
    "busy": (
        "Trong lúc đo, máy có chương trình khác đang chạy, nên các tốc độ này không được lưu.",
        "Another program was running while this machine was measured. The rates are not kept.",
    ),
}
say = Words(WORDS)
