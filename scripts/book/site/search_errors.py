"""Where the book explains PyTorch's common errors, by the words that never vary in each."""

ERRORS = {
    "your-model/3-out-of-memory/": [
        "CUDA out of memory",
        "CUDA error: out of memory",
        "MPS backend out of memory",
        "can't allocate memory",
        "CUBLAS_STATUS_ALLOC_FAILED",
    ],
    "primer/tensors/#attributes": [
        "shapes cannot be multiplied",
        "Dimension out of range",
    ],
    "primer/tensors/#dtypes": [
        "expected scalar type",
        "have the same dtype",
        "expected target dtype to be",
    ],
    "primer/tensors/#reshaping": [
        "view size is not compatible",
        "is invalid for input of size",
    ],
    "primer/tensors/#broadcasting": [
        "must match the size of tensor b",
        "that is different to the input size",
    ],
    "primer/devices/#moving": [
        "Expected all tensors to be on the same device",
        "is not on the expected device",
        "Torch not compiled with CUDA enabled",
        "to copy the tensor to host memory first",
    ],
    "primer/autograd/#leaves": [
        "grad can be implicitly created only for scalar outputs",
        "that is not a leaf Tensor is being accessed",
    ],
    "primer/autograd/#no-grad": [
        "does not require grad and does not have a grad_fn",
        "a leaf Variable that requires grad is being used in an in-place operation",
    ],
    "primer/modules/#losses": ["IndexError: Target", "only batches of spatial targets"],
    "primer/saving/#pickle": ["Weights only load failed"],
    "chapter/04-execution/capture/#guards": ["recompile_limit", "cache_size_limit"],
    "chapter/04-execution/capture/#symbolic": [
        "symbolically traced variables cannot be used as inputs to control flow"
    ],
    "chapter/05-differentiation/controls/#retain-graph": [
        "Trying to backward through the graph a second time"
    ],
    "chapter/05-differentiation/controls/#detach": ["on Tensor that requires grad"],
    "chapter/05-differentiation/graph/#saved-tensors": [
        "has been modified by an inplace operation"
    ],
    "chapter/05-differentiation/precision/#recipe": ["Attempting to unscale FP16 gradients"],
    "chapter/06-abstraction/kernels/#system": ["device-side assert triggered"],
    "chapter/06-abstraction/pipeline/#collation": [
        "stack expects each tensor to be equal size"
    ],
    "chapter/07-nn-module/#plain-list": ["optimizer got an empty parameter list"],
    "chapter/07-nn-module/#renamed-key": ["in loading state_dict"],
}
