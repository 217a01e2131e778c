from tfshim.faults import Fault

ROWS: tuple[Fault, ...] = ()
