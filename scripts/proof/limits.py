"""The IR's limits, which are the only bounds on the proofs."""

# `Type::MAX_LANES` and `Type::MAX_SCALE`.
MOST_LANES, MOST_SCALE = 1024, 16
LANE_NUMBER_BITS = (MOST_LANES * MOST_SCALE - 1).bit_length()
