"""What confined code may use. Both sides of the boundary read these."""

SECONDS = 10  # for one cell
MEMORY_BYTES = 2**30  # for one child, beyond the libraries
CPU_SECONDS = 600  # over a child's life, in case nobody is left to watch the clock
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")

MOST_CODE = 100_000  # characters
MOST_TEXT = 20_000
MOST_ROWS = 10_000
MOST_COLUMNS = 600
MOST_PICTURES = 8
MOST_PIXELS = 2400  # on a picture's longer side
MOST_REPLY_BYTES = 16 * 2**20

MOST_CHILDREN = 4
IDLE_SECONDS = 15 * 60
RESTORE_SECONDS = 60  # for running all of a thread's earlier cells again
START_SECONDS = 90
