"""Which functions are worth interpreting, told from their words alone.

Most code is far from any source and holds no call that is wrong in itself. `cues.py` lists the
words that show either. `survey.py` finds the project's own names through which data may arrive.
Both err towards interpreting. A function that is passed over is still followed when it is called.
"""
