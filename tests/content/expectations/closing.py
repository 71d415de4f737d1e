SAYS = {
    "closing/restart": [
        "capacity = 5000",
        "cold_queue = 90 000",
        "cold_recovery = 75.0 s",
        "cold_delayed = 225 000",
    ],
    "closing/policies": [
        "trials = 200",
        "eager = 217 min",
        "compiled = 252 min",
        "by_run = 167 min",
    ],
}
