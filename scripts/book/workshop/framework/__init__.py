"""A machine-learning framework in eight stages, on NumPy and the standard library.

In a function with the comment "Your turn", all that follows the comment is a task.
"""

# A tensor's operators call the dispatcher, which makes tensors. This import unties the two.
from . import dispatch as dispatch
