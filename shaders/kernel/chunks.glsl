// Moves the tile of an elementwise argument in 16-byte chunks. A thread takes COUNT of them, STEP apart from
// chunk FIRST on, and below chunk END. The tests of alignment are uniform, and lie outside the loops so that
// all the loads are in flight at once.
#define GPC_EACH_CHUNK(COUNT, FIRST, STEP, END, ACTION) \
  [[unroll]] for (uint gpc_n = 0u; gpc_n < COUNT; gpc_n++) { \
    uint gpc_at = FIRST + gpc_n * STEP; \
    if (gpc_n + 1u < COUNT || gpc_at < END) { ACTION; } \
  }

#define GPC_LOAD_CHUNKS(TILE, INTO, COUNT, FIRST, STEP, END) \
  if ((TILE.x & 15u) == 0u) { \
    GPC_EACH_CHUNK(COUNT, FIRST, STEP, END, INTO = gpc_Chunks(TILE).at[gpc_at]) \
  } else { \
    GPC_EACH_CHUNK(COUNT, FIRST, STEP, END, INTO = gpc_load_skewed(gpc_offset(TILE, gpc_at, 16u))) \
  }

#define GPC_STORE_CHUNKS(TILE, FROM, COUNT, FIRST, STEP, END) \
  if ((TILE.x & 15u) == 0u) { \
    GPC_EACH_CHUNK(COUNT, FIRST, STEP, END, gpc_Chunks(TILE).at[gpc_at] = FROM) \
  } else { \
    GPC_EACH_CHUNK(COUNT, FIRST, STEP, END, gpc_SkewedChunks(TILE).at[gpc_at] = FROM) \
  }

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer gpc_SkewedChunks { uvec4 at[]; };
